// run: 49152 auto u32[98304]%16384 f32[884736] f32[49152] out:f32[49152] i32=6
// small: 492 auto u32[984]%164 f32[8856] f32[492] out:f32[492] i32=6
// A sparse matrix of 3 by 3 blocks times a vector, with a work-item for each row.
kernel void block_sparse(global const uint *columns, global const float *blocks, global const float *x, global float *y,
                         int per_row)
{
    int row = get_global_id(0), block_row = row / 3, within = row % 3;
    float sum = 0;
    for (int b = block_row * per_row; b < (block_row + 1) * per_row; b++)
        for (int c = 0; c < 3; c++)
            sum += blocks[b * 9 + within * 3 + c] * x[columns[b] * 3 + c];
    y[row] = sum;
}
