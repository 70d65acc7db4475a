// run: 24576 auto f64[98304] i32[1572864]%24576 out:f64[98304] i32=64 i32=24576 f64=0.5
// small: 246 auto f64[984] i32[15744]%246 out:f64[984] i32=64 i32=246 f64=0.5
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void lennard_jones(global const double4 *position, global const int *neighbors, global double4 *force,
                          int neighbor_count, int atoms, double cutoff)
{
    int atom = get_global_id(0);
    double4 here = position[atom], sum = 0;
    for (int j = 0; j < neighbor_count; j++) {
        double4 gap = here - position[neighbors[j * atoms + atom]];
        double squared = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + 0.1;
        if (squared < cutoff) {
            double inverse = 1 / squared, sixth = inverse * inverse * inverse;
            sum.xyz += gap.xyz * (inverse * sixth * (1.5 * sixth - 2));
        }
    }
    force[atom] = sum;
}
