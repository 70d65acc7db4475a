// run: 768x768 16x16 f64[1769472] out:f64[1769472] i32=768
// small: 80x80 16x16 f64[19200] out:f64[19200] i32=80
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CELL(i, j) vload3(((i) + n) % n * n + ((j) + n) % n, in)

static double3 flux(double3 q)
{
    double depth = q.x + 1;
    return (double3)(q.y, q.y * q.y / depth + 4.9 * depth * depth, q.y * q.z / depth);
}

// The first id is the row, and the edges wrap around.
kernel void shallow_water(global const double *in, global double *out, int n)
{
    int i = get_global_id(0), j = get_global_id(1);
    double3 north = CELL(i - 1, j), south = CELL(i + 1, j), west = CELL(i, j - 1), east = CELL(i, j + 1);
    double3 change = flux(east) - flux(west) + (flux(south.xzy) - flux(north.xzy)).xzy;
    vstore3(0.25 * (north + south + west + east) - 0.01 * change, i * n + j, out);
}
