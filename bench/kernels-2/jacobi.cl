// run: 1500x1500 auto f64[2250000] f64[2250000] out:f64[2250000] i32=1500
// small: 150x150 auto f64[22500] f64[22500] out:f64[22500] i32=150
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void jacobi(global const double *u, global const double *f, global double *next, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int west = (x + n - 1) % n, east = (x + 1) % n, north = (y + n - 1) % n, south = (y + 1) % n;
    next[y * n + x] = 0.25 * (u[y * n + west] + u[y * n + east] + u[north * n + x] + u[south * n + x] - f[y * n + x]);
}
