// run: 32768 auto out:f64[32768] i32=100
// small: 328 auto out:f64[328] i32=100
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double next_double(ulong *state)
{
    ulong z = *state += 0x9e3779b97f4a7c15ul;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ul;
    z = (z ^ z >> 27) * 0x94d049bb133111ebul;
    return ((z ^ z >> 31) >> 11) * 0x1p-53;
}

// A photon scatters in a slab until it leaves it or fades.
kernel void random_walk(global double *absorbed, int limit)
{
    ulong state = get_global_id(0) * 1000003;
    double depth = 0, heading = 1, weight = 1;
    for (int i = 0; i < limit && weight > 0.01; i++) {
        depth -= heading * log(1 - next_double(&state));
        if (depth < 0 || depth > 10)
            break;
        weight *= 0.95;
        heading = cos(M_PI * next_double(&state));
    }
    absorbed[get_global_id(0)] = 1 - weight;
}
