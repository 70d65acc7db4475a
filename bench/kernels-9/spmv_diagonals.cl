// run: 400000 auto f32[3600000] i32[9]%2000 f32[400000] out:f32[400000] i32=400000 i32=9
// small: 4000 auto f32[36000] i32[9]%2000 f32[4000] out:f32[4000] i32=4000 i32=9
kernel void spmv_diagonals(global const float *values, constant int *offsets, global const float *x, global float *y,
                           int n, int diagonals)
{
    int row = get_global_id(0);
    if (row >= n)
        return;
    float sum = 0;
    for (int d = 0; d < diagonals; d++) {
        int column = row + offsets[d] - 1000;
        if (column >= 0 && column < n)
            sum += values[d * n + row] * x[column];
    }
    y[row] = sum;
}
