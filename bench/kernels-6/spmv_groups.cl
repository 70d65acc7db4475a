// run: 1280000 128 i32[40000]%64 i32[2560000]%40000 f32[2560000] f32[40000] out:f32[40000]
// small: 12800 128 i32[400]%64 i32[25600]%400 f32[25600] f32[400] out:f32[400]
// 32 work-items share each row of a sparse matrix.
kernel void spmv_groups(global const int *lengths, global const int *columns, global const float *values,
                        global const float *x, global float *y)
{
    local float partial[128];
    int me = get_local_id(0), lane = me & 31, row = get_global_id(0) / 32;
    float sum = 0;
    for (int j = row * 64 + lane; j < row * 64 + lengths[row]; j += 32)
        sum += values[j] * x[columns[j]];
    partial[me] = sum;
    for (int gap = 16; gap > 0; gap >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < gap)
            partial[me] += partial[me + gap];
    }
    if (lane == 0)
        y[row] = partial[me];
}
