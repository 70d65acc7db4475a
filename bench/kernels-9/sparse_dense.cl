// run: 64x8192 auto u32[8192]%25 u32[196608]%8192 f32[196608] f32[524288] out:f32[524288] i32=64
// small: 64x82 auto u32[82]%25 u32[1968]%82 f32[1968] f32[5248] out:f32[5248] i32=64
// A sparse matrix times a dense one.
kernel void sparse_dense(global const uint *lengths, global const uint *columns, global const float *values,
                         global const float *dense, global float *out, int width)
{
    int j = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (uint k = row * 24; k < row * 24 + lengths[row]; k++)
        sum += values[k] * dense[columns[k] * width + j];
    out[row * width + j] = sum;
}
