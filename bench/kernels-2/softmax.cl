// run: 8192 auto f32[2097152] out:f32[2097152] i32=256
// small: 82 auto f32[20992] out:f32[20992] i32=256
kernel void softmax(global const float *in, global float *out, int columns)
{
    int start = get_global_id(0) * columns;
    float highest = -INFINITY, total = 0;
    for (int j = 0; j < columns; j++)
        highest = fmax(highest, in[start + j]);
    for (int j = 0; j < columns; j++)
        total += exp(in[start + j] - highest);
    for (int j = 0; j < columns; j++)
        out[start + j] = exp(in[start + j] - highest) / total;
}
