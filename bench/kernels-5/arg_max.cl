// run: 16384 256 f32[4194304] out:i32[64] i32=4194304 local[1024] local[1024]
// small: 256 256 f32[41984] out:i32[1] i32=41984 local[1024] local[1024]
kernel void arg_max(global const float *values, global int *places, int n, local float *best, local int *where)
{
    int me = get_local_id(0), place = -1;
    float most = -INFINITY;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        if (values[i] > most) {
            most = values[i];
            place = i;
        }
    }
    best[me] = most;
    where[me] = place;
    for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < gap && best[me + gap] > best[me]) {
            best[me] = best[me + gap];
            where[me] = where[me + gap];
        }
    }
    if (me == 0)
        places[get_group_id(0)] = where[0];
}
