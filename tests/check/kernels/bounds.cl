// Accesses outside an array, and stores to const memory.

// run: 64 auto f32[60] out:f32[64]
// says: out of bounds: work-item 60 reads index 60 of argument 'in' (size 60)
kernel void no_guard(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = in[i]; // fault
}

// run: 64 auto out:i32[50] i32=50
// says: out of bounds: work-item 50 writes index 50 of argument 'out' (size 50)
kernel void off_by_one(global int *out, int n)
{
    int i = get_global_id(0);
    if (i <= n)
        out[i] = i; // fault
}

// run: 16 auto f32[16] out:f32[16]
// says: out of bounds: work-item 0 reads index -1 of argument 'in' (size 16)
kernel void before_the_start(global const float *in, global float *out)
{
    int i = get_global_id(0);
    out[i] = in[i] - in[i - 1]; // fault
}

// run: 16 auto f32[16] out:f32[16]
// says: out of bounds: work-item 0 reads index 4294967295 of argument 'in' (size 16)
kernel void unsigned_wrap(global const float *in, global float *out)
{
    uint i = get_global_id(0);
    out[i] = in[max(i - 1, 0u)]; // fault
}

// run: 8x4 auto out:i32[32] i32=8
// says: out of bounds: work-item (4, 0) writes index 32 of argument 'out' (size 32)
kernel void swapped_axes(global int *out, int width)
{
    out[get_global_id(0) * width + get_global_id(1)] = 1; // fault
}

// run: 1 auto out:i32[4] out:i32[4] i64=70368744177664
// says: out of bounds: work-item 0 writes index 70368744177664 of argument 'first' (size 4)
kernel void wild_index(global int *first, global int *second, long far)
{
    first[far] = second[0]; // fault
}

// run: 4 auto f32[14] out:f32[4]
// says: out of bounds: work-item 3 reads index 14 of argument 'in' (size 14)
kernel void vload_over_the_end(global const float *in, global float *out)
{
    float4 v = vload4(get_global_id(0), in); // fault
    out[get_global_id(0)] = v.x + v.y + v.z + v.w;
}

// run: 4 auto out:f32[12]
// says: out of bounds: work-item 3 writes index 3 of argument 'out' (size 3)
kernel void three_vectors_take_four(global float3 *out)
{
    out[get_global_id(0)] = (float3)(1, 2, 3); // fault
}

// run: 32 auto out:i32[16]
// says: out of bounds: work-item 16 atomically changes index 16 of argument 'bins' (size 16)
kernel void atomic_over_the_end(global int *bins)
{
    atomic_inc(&bins[get_global_id(0)]); // fault
}

// run: 8 auto f32[8] out:f32[8]
// says: out of bounds: work-item 7 reads index 8 of argument 'in' (size 8)
float neighbour(global const float *p)
{
    return p[1]; // fault
}
kernel void in_a_helper(global const float *in, global float *out)
{
    out[get_global_id(0)] = neighbour(in + get_global_id(0));
}

// run: 8 auto f32[8] f32[5] out:f32[8]
// says: out of bounds: work-item 5 reads index 5 of argument 'odd' (size 5)
kernel void chosen_pointer(global const float *even, global const float *odd, global float *out)
{
    int i = get_global_id(0);
    global const float *choices[2] = {even, odd};
    out[i] = choices[i & 1][i]; // fault
}

// run: 8 auto f32[4]
// says: out of bounds: work-item 4 reads index 4 of argument 'in' (size 4)
kernel void unused_load(global const float *in)
{
    float unused = in[get_global_id(0)]; // fault
}

// run: 8 auto f32[5] out:f32[8]
// says: out of bounds: work-item 5 reads index 5 of argument 'weights' (size 5)
kernel void constant_argument(constant float *weights, global float *out)
{
    out[get_global_id(0)] = weights[get_global_id(0)]; // fault
}

// run: 8 auto out:i32[8]
// says: out of bounds: work-item 4 reads index 4 of constant array 'primes' (size 4)
constant int primes[4] = {2, 3, 5, 7};
kernel void constant_table(global int *out)
{
    out[get_global_id(0)] = primes[get_global_id(0)]; // fault
}

// run: 64 32 out:i32[64]
// says: out of bounds: work-item 16 writes index 16 of local array 'tile' (size 16)
kernel void group_larger_than_tile(global int *out)
{
    local int tile[16];
    tile[get_local_id(0)] = 1; // fault
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
}

// run: 32 32 out:f32[32] local[32]
// says: out of bounds: work-item 8 writes index 8 of local argument 'scratch' (size 8)
kernel void local_size_in_elements(global float *out, local float *scratch)
{
    scratch[get_local_id(0)] = 1; // fault
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = scratch[0];
}

// run: 4x4 4x4 out:i32[16]
// says: out of bounds: work-item (3, 0) reads index 4 of a row or member (size 4) of local array 'tile'
kernel void into_the_next_row(global int *out)
{
    local int tile[4][4];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * 4 + x] = tile[y][x + 1]; // fault
}

// run: 4 auto out:i32[4]
// says: out of bounds: work-item 0 writes index 8 of private array 'list' (size 8)
kernel void private_loop(global int *out)
{
    int list[8];
    for (int i = 0; i <= 8; i++)
        list[i] = i; // fault
    out[get_global_id(0)] = list[get_global_id(0)];
}

// run: 4 auto out:i32[4]
// says: out of bounds: work-item 0 reads index 3 of private array 'three' (size 3)
kernel void private_constant_index(global int *out)
{
    int three[3] = {1, 2, 3};
    out[get_global_id(0)] = three[3]; // fault
}

// run: 4 auto out:i32[4]
// says: out of bounds: work-item 3 writes index 2 of private array 'pair' (size 2)
void clear(int *values, int count)
{
    while (count-- > 0)
        values[count] = 0; // fault
}
kernel void private_through_a_pointer(global int *out)
{
    int pair[2] = {1, 1};
    clear(pair, get_global_id(0));
    out[get_global_id(0)] = pair[0];
}

// run: 4 auto out:i32[4]
// says: out of bounds: work-item 3 writes index 3 of a row or member (size 3) of private variable 'stack'
kernel void into_the_next_member(global int *out)
{
    struct { int items[3], top; } stack = {{0}, 1};
    stack.items[get_global_id(0)] = 7; // fault
    out[get_global_id(0)] = stack.top;
}

// run: 32 16 f32[24] out:f32[32]
// says: out of bounds: work-item 24 reads index 24 of argument 'in' (size 24)
kernel void async_copy_too_long(global const float *in, global float *out)
{
    local float tile[16];
    event_t copy = async_work_group_copy(tile, in + get_group_id(0) * 16, 16, 0); // fault
    wait_group_events(1, &copy);
    out[get_global_id(0)] = tile[get_local_id(0)];
}

// run: 4 auto out:i32[4]
// says: bad pointer: work-item 2 writes through a pointer that is null
kernel void null_pointer(global int *out)
{
    global int *target = get_global_id(0) == 2 ? 0 : out;
    target[get_global_id(0)] = 1; // fault
}

// run: 4 auto f32[20] out:f32[16]
// says: misaligned access: work-item 0 reads 16 bytes at index 1 of argument 'in' (size 20)
kernel void misaligned_vector(global const float *in, global float4 *out)
{
    out[get_global_id(0)] = ((global const float4 *)(in + 1))[get_global_id(0)]; // fault
}

// run: 4 auto i32[4]
// says: store to const memory: work-item 0 writes index 0 of argument 'in' (size 4); it is declared const
kernel void const_cast_away(global const int *in)
{
    ((global int *)in)[get_global_id(0)] = 0; // fault
}

// run: 4 auto i32[4]
// pass: const inputs
// says: store to const memory: work-item 0 writes index 0 of argument 'data' (size 4); the host passed a const array
kernel void const_on_the_host(global int *data)
{
    data[get_global_id(0)] += 1; // fault
}
