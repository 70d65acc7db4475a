// run: 131072 32 f32[2097152] f32[512] out:f32[4096] i32=512
// small: 1312 32 f32[20992] f32[512] out:f32[41] i32=512
// A small group shares a row, and its first work-item adds up the parts.
kernel void row_per_group(global const float *matrix, global const float *x, global float *y, int columns)
{
    local float parts[32];
    int me = get_local_id(0), row = get_group_id(0);
    float sum = 0;
    for (int k = me; k < columns; k += 32)
        sum += matrix[row * columns + k] * x[k];
    parts[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        for (int i = 1; i < 32; i++)
            sum += parts[i];
        y[row] = sum;
    }
}
