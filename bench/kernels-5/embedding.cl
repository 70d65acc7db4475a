// run: 64x20000 auto u32[160000]%10000 f32[640000] out:f32[1280000] i32=8
// small: 64x200 auto u32[1600]%10000 f32[640000] out:f32[12800] i32=8
// The mean of a bag of rows from a table.
kernel void embedding(global const uint *words, global const float *table, global float *out, int bag)
{
    int column = get_global_id(0), row = get_global_id(1), width = get_global_size(0);
    float sum = 0;
    for (int i = 0; i < bag; i++)
        sum += table[words[row * bag + i] * width + column];
    out[row * width + column] = sum / bag;
}
