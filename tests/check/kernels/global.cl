// Races on global memory, and broken promises of krt_out.

// run: 8 auto out:i32[4]
// says: race on global memory: work-item 1 writes index 0 of argument 'out' (size 4), which work-item 0 writes at
kernel void different_values(global int *out)
{
    out[get_global_id(0) / 2] = get_global_id(0); // fault
}

// run: 8 auto f32[8] out:f32[1]
// says: race on global memory: work-item 1 reads index 0 of argument 'total' (size 1), which work-item 0 writes at
kernel void sum_without_atomics(global const float *in, global float *total)
{
    total[0] += in[get_global_id(0)]; // fault
}

// run: 8 auto out:f32[9]
// says: race on global memory: work-item 1 writes index 1 of argument 'data' (size 9), which work-item 0 reads at
kernel void shift_in_place(global float *data)
{
    data[get_global_id(0)] = data[get_global_id(0) + 1]; // fault
}

// run: 8 auto f32[10] out:f32[10]
// pass: one array
// says: work-item 1 reads index 1 of argument 'from' (size 10), which work-item 0 writes at | also argument 'to'
kernel void stencil_onto_itself(global const float *from, global float *to)
{
    int i = get_global_id(0) + 1;
    to[i] = from[i - 1] + from[i] + from[i + 1]; // fault
}

// run: 16 4 out:i32[16] out:i32[16]
// says: race on global memory: work-item 12 reads index 5 of argument 'shared' (size 16), which work-item 5 writes at
kernel void barrier_between_groups(global int *shared, global int *out)
{
    int i = get_global_id(0);
    shared[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = i == 12 ? shared[5] : 0; // fault
}

// run: 8 8 out:i32[8] out:i32[8]
// says: race on global memory: work-item 0 reads index 7 of argument 'shared' | barrier(CLK_GLOBAL_MEM_FENCE)
kernel void fences_only_local_memory(global int *shared, global int *out)
{
    int i = get_global_id(0);
    shared[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[7 - i]; // fault
}

// run: 8 auto out:i32[1]
// says: race on global memory: work-item 1 atomically changes index 0 of argument 'count' (size 1), which
kernel void cleared_in_the_same_run(global int *count)
{
    if (get_global_id(0) == 0)
        *count = 0;
    atomic_inc(count); // fault
}

// run: 4x4 auto out:f32[16]
// says: race on global memory: work-item (0, 1) reads index 1 of argument 'm' (size 16), which work-item (1, 0) writes
kernel void transpose_in_place(global float *m)
{
    int x = get_global_id(0), y = get_global_id(1);
    m[y * 4 + x] = m[x * 4 + y]; // fault
}

// run: 4 auto out:f32[16]
// says: race on global memory: work-item 1 writes index 3 of argument 'out' (size 16), which work-item 0 writes at
kernel void overlapping_vectors(global float *out)
{
    vstore4((float4)(get_global_id(0)), 0, out + 3 * get_global_id(0)); // fault
}

// run: 16 4 out:i32[1] out:i32[16]
// says: race on global memory: work-item 15 writes index 0 of argument 'seed' (size 1), which work-item 0 reads at
kernel void updated_by_the_last(global int *seed, global int *out)
{
    out[get_global_id(0)] = *seed + get_local_id(0);
    if (get_global_id(0) == 15)
        *seed = 5; // fault
}

// run: 8 auto f32[8] out:f32[8]
// pass: krt_out
// says: krt_out array read first: work-item 0 reads index 0 of argument 'sums' (size 8) before anything
kernel void adds_to_an_output(global const float *in, global float *sums)
{
    sums[get_global_id(0)] += in[get_global_id(0)]; // fault
}

// run: 8 auto out:i32[2]
// pass: krt_out
// says: krt_out array read first: work-item 0 atomically changes index 0 of argument 'bins' (size 2) before anything
kernel void counts_into_an_output(global int *bins)
{
    atomic_inc(&bins[get_global_id(0) & 1]); // fault
}

// run: 10 auto out:f32[10]
// pass: krt_out
// says: krt_out array left unwritten: no work-item writes index 0 of argument 'out' (size 10), nor 1 more
kernel void skips_the_border(global float *out)
{
    int i = get_global_id(0);
    if (i > 0 && i < 9)
        out[i] = 1;
}

// run: 4 auto out:f32[16]
// pass: krt_out
// says: krt_out array left unwritten: no work-item writes all of index 0 of argument 'out' (size 4), nor 3 more
kernel void skips_a_component(global float4 *out)
{
    out[get_global_id(0)].xyz = (float3)(1);
}

// run: 4 auto out:f32[4] out:f32[4]
// pass: krt_out
// says: krt_out array left unwritten: no work-item writes index 0 of argument 'second' (size 4), nor 3 more
kernel void forgets_an_output(global float *first, global float *second)
{
    first[get_global_id(0)] = 1;
}
