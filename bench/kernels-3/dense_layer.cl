// run: 256x512 auto f32[100352] f32[200704] f32[512] out:f32[131072] i32=392
// small: 26x51 auto f32[10192] f32[19992] f32[51] out:f32[1326] i32=392
kernel void dense_layer(global const float *in, global const float *weights, global const float *bias,
                        global float *out, int inputs)
{
    size_t sample = get_global_id(0), unit = get_global_id(1);
    float sum = bias[unit];
    for (int k = 0; k < inputs; k++)
        sum += (in[sample * inputs + k] - 0.5f) * weights[unit * inputs + k];
    out[sample * get_global_size(1) + unit] = tanh(sum);
}
