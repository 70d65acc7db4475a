// run: 54x54x32 auto f32[50176] f32[4608] out:f32[93312] i32=16 i32=3
// small: 17x17x3 auto f32[5776] f32[432] out:f32[867] i32=16 i32=3
kernel void conv_layer(global const float *in, global const float *filters, global float *out, int channels, int side)
{
    int x = get_global_id(0), y = get_global_id(1), f = get_global_id(2);
    int width = get_global_size(0), in_width = width + side - 1;
    float sum = 0;
    for (int c = 0; c < channels; c++)
        for (int j = 0; j < side; j++)
            for (int i = 0; i < side; i++)
                sum += in[(c * in_width + y + j) * in_width + x + i] * filters[((f * channels + c) * side + j) * side + i];
    out[(f * width + y) * width + x] = fmax(sum, 0.0f);
}
