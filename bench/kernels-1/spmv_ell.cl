// run: 131072 auto f32[2097152] i32[2097152]%131072 i32[131072]%17 f32[131072] out:f32[131072] i32=131072
// small: 1310 auto f32[20960] i32[20960]%1310 i32[1310]%17 f32[1310] out:f32[1310] i32=1310
kernel void spmv_ell(global const float *values, global const int *columns, global const int *lengths,
                     global const float *x, global float *y, int rows)
{
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float sum = 0;
    for (int k = 0; k < lengths[row]; k++)
        sum += values[k * rows + row] * x[columns[k * rows + row]];
    y[row] = sum;
}
