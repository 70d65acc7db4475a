// run: 100000 auto f32[2000000] i32[2000000]%100000 i32[100001]%16 f32[100000] out:f32[100000] i32=100000
// small: 1000 auto f32[20000] i32[20000]%1000 i32[1001]%16 f32[1000] out:f32[1000] i32=1000
// Row r starts at 19 * r plus a random shift, so rows have 4 to 34 entries.
kernel void spmv_csr(global const float *values, global const int *columns, global const int *shifts,
                     global const float *x, global float *y, int rows)
{
    int row = get_global_id(0);
    if (row < rows) {
        int begin = 19 * row + shifts[row], end = 19 * (row + 1) + shifts[row + 1];
        float sum = 0.0f;
        for (int j = begin; j < end; j++)
            sum += values[j] * x[columns[j]];
        y[row] = sum;
    }
}
