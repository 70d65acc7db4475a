/* Layers are [case][unit]. The last unit of each is always on, so that its weights are the other layer's biases. */

float uniform(uint seed, uint index)
{
    uint x = seed * 0x9e3779b9u + index;
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return (x >> 8) * 0x1p-24f;
}

/* How likely each unit of a layer is to be on, given the other layer. The strides walk the weights either way. */
kernel void infer(global const float *given, int given_count, global const float *weights, int given_stride,
                  int own_stride, global float *likelihood)
{
    int unit = get_global_id(0), count = get_global_size(0), which = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < given_count; i++)
        sum += given[which * given_count + i] * weights[i * given_stride + unit * own_stride];
    likelihood[which * count + unit] = unit == count - 1 ? 1 : 1 / (1 + exp(-sum));
}

kernel void sample(global const float *likelihood, global float *state, uint pass)
{
    int i = get_global_id(0);
    state[i] = uniform(pass, i) < likelihood[i];
}

/* Moves each weight toward the data's correlations and away from those of the machine's own fantasy. */
kernel void learn(global const float *data, global const float *data_hidden, global const float *fantasy,
                  global const float *fantasy_hidden, int cases, float rate, global float *weights)
{
    int h = get_global_id(0), hidden = get_global_size(0), v = get_global_id(1), visible = get_global_size(1);
    float sum = 0;
    for (int i = 0; i < cases; i++)
        sum += data[i * visible + v] * data_hidden[i * hidden + h] -
               fantasy[i * visible + v] * fantasy_hidden[i * hidden + h];
    weights[v * hidden + h] += rate * sum / cases;
}
