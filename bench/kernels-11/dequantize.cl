// run: 4096 auto u8[2097152] f32[131072] f32[1024] out:f32[4096] i32=1024
// small: 410 auto u8[26240] f32[1640] f32[128] out:f32[410] i32=128
// A matrix of 4-bit weights, with a scale for each 32, times a vector.
kernel void dequantize(global const uchar *weights, global const float *scales, global const float *x, global float *y,
                       int columns)
{
    int row = get_global_id(0), blocks = columns / 32;
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        global const uchar *q = weights + (row * blocks + b) * 16;
        float part = 0;
        for (int i = 0; i < 16; i++)
            part += ((q[i] & 15) - 8) * x[b * 32 + i] + ((q[i] >> 4) - 8) * x[b * 32 + 16 + i];
        sum += part * scales[row * blocks + b];
    }
    y[row] = sum;
}
