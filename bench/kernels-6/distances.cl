// run: 1000000 auto f64[2000000] out:f64[1000000] f64=0.3 f64=0.7
// small: 10000 auto f64[20000] out:f64[10000] f64=0.3 f64=0.7
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
    double latitude, longitude;
} place;

kernel void distances(global const double *places, global double *km, double latitude, double longitude)
{
    place p = ((global const place *)places)[get_global_id(0)];
    double h = pow(sin((p.latitude - latitude) / 2), 2) +
               cos(latitude) * cos(p.latitude) * pow(sin((p.longitude - longitude) / 2), 2);
    km[get_global_id(0)] = 2 * 6371 * atan2(sqrt(h), sqrt(1 - h));
}
