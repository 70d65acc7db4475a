// run: 65536 auto u32[65536]%4096 u32[65536]%4096 f32[262144] f32[262144] out:f32[65536] i32=64
// small: 656 auto u32[656]%410 u32[656]%410 f32[26240] f32[26240] out:f32[656] i32=64
// The entries of a dense product that a sparse pattern asks for.
kernel void sampled_product(global const uint *rows, global const uint *columns, global const float *a,
                            global const float *b, global float *out, int depth)
{
    size_t id = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < depth; k++)
        sum = fma(a[rows[id] * depth + k], b[columns[id] * depth + k], sum);
    out[id] = sum;
}
