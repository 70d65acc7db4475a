// run: 2048 auto f32[6144] out:f32[2048] out:i32[2048] i32=2048 i32=3 f32=0.1
// small: 205 auto f32[615] out:f32[205] out:i32[205] i32=205 i32=3 f32=0.1
// Each point's density and its count of near neighbours, in any number of dimensions.
kernel void density_peaks(global const float *points, global float *density, global int *near, int count,
                          int dimensions, float reach)
{
    int me = get_global_id(0), found = 0;
    float sum = 0;
    for (int other = 0; other < count; other++) {
        if (other == me)
            continue;
        float square = 0;
        for (int d = 0; d < dimensions; d++) {
            float gap = points[me * dimensions + d] - points[other * dimensions + d];
            square += gap * gap;
        }
        sum += exp(-square / (reach * reach));
        found += sqrt(square) < reach;
    }
    density[me] = sum;
    near[me] = found;
}
