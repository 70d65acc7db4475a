// Kernels that look faulty and are not. `gives` is the checksum of the outputs.

// run: 64 16 out:i32[1]
// gives: 1
kernel void same_value_to_a_flag(global int *found)
{
    local int any;
    any = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    *found = any;
}

// run: 64 auto out:f32[1]
// gives: 64
kernel void float_add_by_compare_exchange(volatile global float *total)
{
    uint seen, now = as_uint(*total);
    do {
        seen = now;
        now = atomic_cmpxchg((volatile global uint *)total, seen, as_uint(as_float(seen) + 1));
    } while (now != seen);
}

// run: 8 auto out:u8[8]
// pass: krt_out
// gives: 36
kernel void neighbouring_bytes(global uchar *out)
{
    out[get_global_id(0)] = 1;
}

// run: 2 2 out:f32[2]
// pass: krt_out
// gives: 5
kernel void a_component_each(global float2 *out)
{
    if (get_global_id(0) == 0)
        out->x = 1;
    else
        out->y = 2;
}

// run: 2 2 out:f32[2]
// gives: 18
kernel void three_vectors_by_component(global float *out)
{
    local float3 points[2];
    int me = get_local_id(0);
    points[me].x = 1;
    points[me].yz = (float2)(2, 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    float3 other = points[1 - me];
    out[me] = other.x + other.y + other.z;
}

// run: 2 2 out:i32[2]
// gives: 9
typedef struct { char tag; int value; } padded;
kernel void struct_with_padding(global int *out)
{
    local padded shared[2];
    int me = get_local_id(0);
    shared[me].tag = 1;
    shared[me].value = 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    padded other = shared[1 - me];
    out[me] = other.tag + other.value;
}

// run: 4 4 out:i32[4]
// pass: krt_out
// gives: 10
kernel void shares_global_memory_in_a_group(global int *out)
{
    int me = get_local_id(0);
    out[me] = me;
    barrier(CLK_GLOBAL_MEM_FENCE);
    int other = out[3 - me];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[me] = other;
}

// run: 4 auto f32[4] out:f32[4]
// pass: one array
// gives: 10
kernel void element_wise_in_place(global const float *from, global float *to)
{
    to[get_global_id(0)] = from[get_global_id(0)] + (from == to);
}

// run: 4 auto out:i32[4]
// gives: 10
kernel void pointer_leaves_and_returns(global int *out)
{
    global int *one_based = out - 1, *end = out + 4;
    for (global int *p = one_based + 1 + get_global_id(0); p < end; p += 4)
        *p = 1;
}

// run: 4 4 out:i32[4]
// gives: 20
kernel void private_array_across_a_barrier(global int *out)
{
    int list[4];
    for (int i = 0; i < 4; i++)
        list[i] = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = list[get_group_id(0)];
}

// run: 8 4 out:i32[8]
// gives: 26
kernel void a_whole_group_returns(global int *out)
{
    if (get_group_id(0) == 0)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = 1;
}

// run: 2 auto out:i32[2]
// gives: 293
constant char *constant words[] = {"a", "b"};
kernel void table_of_strings(global int *out)
{
    out[get_global_id(0)] = words[get_global_id(0)][0];
}

// run: 1 auto out:i32[1]
// gives: 1
kernel void prints(global int *out)
{
    out[0] = printf("%s%.0d", "", 0) == 0;
}
