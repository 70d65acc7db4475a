// run: 1024x1024 auto f64[1048576] f64[1048576] out:f64[1048576] i32=1024 i32=1024 f64=0.0001
// small: 102x102 auto f64[10404] f64[10404] out:f64[10404] i32=102 i32=102 f64=0.0001
// A weighted Jacobi step in doubles, with fixed values on the border.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void poisson(global const double *u, global const double *f, global double *next, int nx, int ny, double h2)
{
    int i = get_global_id(0), j = get_global_id(1), at = j * nx + i;
    if (i == 0 || j == 0 || i == nx - 1 || j == ny - 1) {
        next[at] = u[at];
        return;
    }
    double relaxed = 0.25 * (u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] + h2 * f[at]);
    next[at] = u[at] + 0.8 * (relaxed - u[at]);
}
