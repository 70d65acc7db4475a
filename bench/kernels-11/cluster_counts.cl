// run: 131072 128 f32[1048576] f32[128] out:i32[131072] out:u32[16] local[512] i32=16
// small: 1280 128 f32[10240] f32[128] out:i32[1280] out:u32[16] local[512] i32=16
// Assigns points of eight features to centres that the group has copied to local memory.
kernel void cluster_counts(global const float8 *points, global const float8 *centres, global int *labels,
                           global uint *sizes, local float8 *near, int count)
{
    if (get_local_id(0) < count)
        near[get_local_id(0)] = centres[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float8 own = points[get_global_id(0)];
    float least = INFINITY;
    int label = 0;
    for (int c = 0; c < count; c++) {
        float8 apart = own - near[c];
        float d = dot(apart.lo, apart.lo) + dot(apart.hi, apart.hi);
        label = d < least ? c : label;
        least = fmin(least, d);
    }
    labels[get_global_id(0)] = label;
    atomic_inc(sizes + label);
}
