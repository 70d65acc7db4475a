// run: 262144 256 i32[2097152]%10 i32[262144]%10 out:i32[262144] i32=245760 i32=8
// small: 2560 256 i32[20480]%10 i32[2560]%10 out:i32[2560] i32=2400 i32=8
// Several rows of a dynamic program at once. Each group's valid part shrinks by one at both ends in each step.
kernel void cheapest_path(global const int *wall, global const int *before, global int *after, int columns, int steps)
{
    local int previous[256], current[256];
    int me = get_local_id(0), x = get_group_id(0) * (256 - 2 * steps) - steps + me;
    bool inside = x >= 0 && x < columns, computed = false;
    int west = x > 0 ? me - 1 : me, east = x < columns - 1 ? me + 1 : me;
    if (inside)
        previous[me] = before[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < steps; i++) {
        computed = inside && me > i && me < 255 - i;
        if (computed)
            current[me] = min(min(previous[west], previous[me]), previous[east]) + wall[i * columns + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (computed)
            previous[me] = current[me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (computed)
        after[x] = current[me];
}
