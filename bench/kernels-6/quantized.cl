// run: 4096 auto u8[4194304] f32[262144] f32[2048] out:f32[4096] i32=2048
// small: 40 auto u8[40960] f32[2560] f32[2048] out:f32[40] i32=2048
// A matrix of 4-bit weights, in blocks of 32 with a scale, times a vector.
kernel void quantized(global const uchar *weights, global const float *scales, global const float *x, global float *y,
                      int columns)
{
    int row = get_global_id(0), blocks = columns / 32;
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        float part = 0;
        for (int j = 0; j < 16; j++) {
            uchar pair = weights[(row * blocks + b) * 16 + j];
            part += ((pair & 15) - 7) * x[b * 32 + j] + ((pair >> 4) - 7) * x[b * 32 + j + 16];
        }
        sum += part * scales[row * blocks + b];
    }
    y[row] = sum;
}
