// run: 2048 auto f32[6144] out:i32[65536] out:i32[2048] i32=2048 f32=0.015
// small: 205 auto f32[615] out:i32[6560] out:i32[205] i32=205 f32=0.015
// The points within reach of each, as density-based clustering needs them.
kernel void neighbour_lists(global const float *points, global int *lists, global int *counts, int n, float reach)
{
    int id = get_global_id(0), found = 0;
    float3 own = vload3(id, points);
    for (int other = 0; other < n; other++) {
        float3 apart = vload3(other, points) - own;
        if (other != id && dot(apart, apart) < reach && found < 32)
            lists[id * 32 + found++] = other;
    }
    counts[id] = found;
}
