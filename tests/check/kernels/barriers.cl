// Barriers that only part of a group reaches.

// run: 16 8 out:i32[16]
// says: divergent barrier: work-item 0 waits here, but work-item 4 of the same group returns instead
kernel void in_a_branch(global int *out)
{
    if (get_local_id(0) < 4)
        barrier(CLK_LOCAL_MEM_FENCE); // fault
    out[get_global_id(0)] = 1;
}

// run: 16 8 out:i32[16] i32=13
// says: divergent barrier: work-item 8 waits here, but work-item 13 of the same group returns instead
kernel void after_an_early_return(global int *out, int n)
{
    if (get_global_id(0) >= n)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // fault
    out[get_global_id(0)] = 1;
}

// run: 8 8 out:i32[8]
// says: divergent barrier: work-item 1 waits here, but work-item 0 of the same group returns instead
kernel void in_an_uneven_loop(global int *out)
{
    for (int i = 0; i <= get_local_id(0); i++)
        barrier(CLK_LOCAL_MEM_FENCE); // fault
    out[get_global_id(0)] = 1;
}

// run: 8 8 out:i32[8]
// says: divergent barrier: work-item 0 waits here, but work-item 1 of the same group waits at another barrier
kernel void one_in_each_arm(global int *out)
{
    if (get_local_id(0) & 1)
        barrier(CLK_LOCAL_MEM_FENCE);
    else
        barrier(CLK_LOCAL_MEM_FENCE); // fault
    out[get_global_id(0)] = 1;
}

// run: 4x4 2x2 out:i32[16]
// says: divergent barrier: work-item (0, 0) waits here, but work-item (0, 1) of the same group returns instead
void meet(void)
{
    barrier(CLK_GLOBAL_MEM_FENCE); // fault
}
kernel void in_a_helper(global int *out)
{
    meet();
    if (get_local_id(1) == 0)
        meet();
}

// run: 16 16 out:i32[1]
// says: divergent barrier: work-item 0 waits here, but work-item 8 of the same group returns instead
kernel void inside_the_reduction_test(global int *out)
{
    local int sums[16];
    int me = get_local_id(0);
    sums[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 8; step > 0; step /= 2) {
        if (me < step) {
            sums[me] += sums[me + step];
            barrier(CLK_LOCAL_MEM_FENCE); // fault
        }
    }
    if (me == 0)
        out[0] = sums[0];
}
