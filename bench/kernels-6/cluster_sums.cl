// run: 262144 256 f32[1048576] u8[262144]%16 out:i32[80]
// small: 2560 256 f32[10240] u8[2560]%16 out:i32[80]
// The second half of k-means: each group adds up its points in fixed point.
kernel void cluster_sums(global const float4 *points, global const uchar *labels, global int *sums)
{
    local int own[80];
    int me = get_local_id(0);
    if (me < 80)
        own[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int4 p = convert_int4(points[get_global_id(0)] * 256);
    local int *mine = own + 5 * labels[get_global_id(0)];
    atomic_add(mine, p.x);
    atomic_add(mine + 1, p.y);
    atomic_add(mine + 2, p.z);
    atomic_add(mine + 3, p.w);
    atomic_inc(mine + 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < 80)
        atomic_add(sums + me, own[me]);
}
