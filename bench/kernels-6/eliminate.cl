// run: 1500x1500 auto f32[2250000] out:f32[2250000] i32=1500 i32=100
// small: 150x150 auto f32[22500] out:f32[22500] i32=150 i32=10
// One step of Gaussian elimination, written with the row on axis 0.
kernel void eliminate(global const float *a, global float *next, int n, int pivot)
{
    int row = get_global_id(0), column = get_global_id(1);
    if (row > pivot && column >= pivot)
        next[row * n + column] = a[row * n + column] - a[row * n + pivot] / (a[pivot * n + pivot] + 1) * a[pivot * n + column];
}
