// Races on local memory, and reads of it before any write.

// run: 8 8 out:i32[8]
// says: race on local memory: work-item 1 reads index 0 of local array 'tile' (size 8), which work-item 0 writes at
kernel void read_after_write(global int *out)
{
    local int tile[8];
    int me = get_local_id(0);
    tile[me] = me;
    out[me] = me ? tile[me - 1] : 0; // fault
}

// run: 8 8 out:i32[8]
// says: race on local memory: work-item 4 writes index 4 of local array 'tile' (size 8), which work-item 3 reads at
kernel void reverse_without_a_barrier(global int *out)
{
    local int tile[8];
    int me = get_local_id(0);
    tile[me] = me; // fault
    out[me] = tile[7 - me];
}

// run: 16 8 f32[16] out:f32[16]
// says: race on local memory: work-item 1 reads index 0 of local array 'tile' (size 8), which work-item 0 writes at
kernel void tile_reloaded_too_soon(global const float *in, global float *out)
{
    local float tile[8];
    float sum = 0;
    for (int start = 0; start < 16; start += 8) {
        tile[get_local_id(0)] = in[start + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 8; i++)
            sum += tile[i]; // fault
    }
    out[get_global_id(0)] = sum;
}

// run: 8 8 out:i32[1] local[32]
// says: race on local memory: work-item 1 writes index 1 of local argument 'sums' (size 8), which work-item 0 reads at
kernel void trusts_the_warp(global int *out, local volatile int *sums)
{
    int me = get_local_id(0);
    sums[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 4; step > 0; step /= 2)
        if (me < step)
            sums[me] += sums[me + step]; // fault
    if (me == 0)
        out[0] = sums[0];
}

// run: 8 8 out:i32[8]
// says: race on local memory: work-item 1 writes index 0 of local variable 'last' (size 1), which work-item 0 writes at
kernel void two_writers(global int *out)
{
    local int last;
    last = get_local_id(0); // fault
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = last;
}

// run: 8 8 out:i32[8]
// says: race on local memory: work-item 1 atomically changes index 0 of local variable 'count' (size 1), which
kernel void cleared_without_a_barrier(global int *out)
{
    local int count;
    if (get_local_id(0) == 0)
        count = 0;
    out[get_global_id(0)] = atomic_inc(&count); // fault
}

// run: 8 8 out:i32[8]
// says: race on local memory: work-item 0 reads index 7 of local array 'tile' (size 8), which work-item 7 writes at
kernel void fences_only_global_memory(global int *out)
{
    local int tile[8];
    tile[get_local_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = tile[7 - get_local_id(0)]; // fault
}

// run: 8 8 out:u32[8]
// says: race on local memory: work-item 1 writes index 0 of local array 'words' (size 8), which work-item 0 reads at
kernel void a_byte_of_a_word(global uint *out)
{
    local uint words[8];
    int me = get_local_id(0);
    words[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = words[me];
    ((local uchar *)words)[me] = 1; // fault
}

// run: 8 8 f32[8] out:f32[8]
// says: race on local memory: work-item 1 reads index 0 of local array 'tile' (size 8), which work-item 0 writes at
kernel void copy_not_waited_for(global const float *in, global float *out)
{
    local float tile[8];
    event_t copy = async_work_group_copy(tile, in, 8, 0);
    out[get_local_id(0)] = tile[0]; // fault
    wait_group_events(1, &copy);
}

// run: 8 8 out:i32[8]
// says: unwritten local memory: work-item 0 atomically changes index 0 of local array 'bins' (size 4) before anything
kernel void never_cleared(global int *out)
{
    local int bins[4];
    atomic_inc(&bins[get_local_id(0) % 4]); // fault
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[0];
}

// run: 16 8 f32[13] out:f32[16] i32=13
// says: unwritten local memory: work-item 8 reads index 7 of local array 'tile' (size 8) before anything
kernel void left_by_the_last_group(global const float *in, global float *out, int n)
{
    local float tile[8];
    if (get_global_id(0) < n)
        tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[7 - get_local_id(0)]; // fault
}

// run: 4 4 out:f32[4]
// says: unwritten local memory: work-item 0 reads index 0 of local array 'points' (size 4) before anything
kernel void one_component_missing(global float *out)
{
    local float2 points[4];
    points[get_local_id(0)].x = 1;
    out[get_global_id(0)] = length(points[get_local_id(0)]); // fault
}
