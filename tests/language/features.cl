// Corners of the language. Each kernel gives two values that must be equal for work-item I,
// of 96 in groups of 48 from offset 5.
#define TEST(name) kernel void name(global long *results, global long *shared)
#define I ((int)(get_global_id(0) - get_global_offset(0)))
#define ME ((int)get_local_id(0))
#define EXPECT(got, wanted) (results[2 * I] = (got), results[2 * I + 1] = (wanted))

typedef struct { char tag; float3 place; short list[5]; } record;
typedef struct __attribute__((packed)) { char tag; long value; } tight;
typedef union { uint whole; uchar4 bytes; float real; } word;
enum colour { RED = -1, GREEN = 7, BLUE };

constant record records[] = {{1, (float3)(1, 2, 3), {4, 5}}, {6}};
constant char greeting[] = "hello";

static record bump(record copy, int by)
{
    copy.list[by % 5] += by;
    copy.place.zy = copy.place.xy;
    return copy;
}

TEST(structs_are_copied)
{
    record own = records[I & 1], other = bump(own, I);
    EXPECT(other.list[I % 5] - own.list[I % 5] + other.place.z + sizeof own * 1000, I + !(I & 1) + 48000);
}

TEST(packed_structs_and_unions)
{
    tight pair[2] = {{1, 1L << 40}, {2, I}};
    word w = {.real = 1.0f};
    w.bytes.x = I;
    EXPECT(pair[I & 1].value + w.whole + sizeof pair, (I & 1 ? I : 1L << 40) + 0x3f800000 + I + 18);
}

TEST(enums_strings_and_booleans)
{
    constant int doubles[] = {0, 2, 4};
    const enum colour c = I & 1 ? RED : BLUE;
    bool flags[2] = {I, 0.5f};
    EXPECT(c + greeting[I % 6] + flags[0] + flags[1] + doubles[I % 3],
           (I & 1 ? -1 : 8) + (0x6f6c6c6568L >> I % 6 * 8 & 255) + (I != 0) + 1 + I % 3 * 2);
}

TEST(a_switch_into_a_loop)
{
    int count = 0, rounds = (I + 4) / 4;
    switch ((I + 1) % 4) {
    case 0: do { count++;
    case 3: count++;
    case 2: count++;
    case 1: count++;
            } while (--rounds > 0);
    }
    EXPECT(count, I + 1);
}

TEST(vectors_by_index_and_by_half)
{
    int16 v = (int16)((int8)(I), (int4)(1, 2, 3, 4), 5, 6, 7, 8);
    v.hi.odd += 10;
    v[I % 8] = -1;
    const int4 chosen = v.s89ab > 2 ? (int4)(1) : (int4)(0);
    EXPECT(v[I % 8] + v.sf + v.even.s7 + chosen.x + chosen.y + vec_step(float3), -1 + 18 + 7 + 0 + 1 + 4);
}

TEST(neighbours_write_one_component_each)
{
    local int4 tile[12];
    global long2 *pairs = (global long2 *)shared;
    tile[ME / 4][ME % 4] = ME;
    if (I & 1)
        pairs[I / 2].y = I;
    else
        pairs[I / 2].x = I;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EXPECT(((local int *)tile)[ME] + shared[I], ME + I);
}

kernel void doubler(global long *results, global long *shared)
{
    EXPECT(I * 2, I + I);
}

TEST(a_kernel_calls_a_kernel)
{
    doubler(results, shared);
}

TEST(ids_and_sizes)
{
    EXPECT(get_global_id(0) + get_work_dim() * 1000 + get_global_id(I % 3 + 1) + get_local_size(I % 3 + 1),
           5 + get_group_id(0) * 48 + ME + 1000 + 1);
}

TEST(pointers_to_local_variables_in_a_list)
{
    local int even[24], odd[24];
    local int *halves[2] = {even, odd};
    halves[ME & 1][ME / 2] = ME;
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(even[ME / 2] + odd[ME / 2], (ME | 1) * 2 - 1);
}

TEST(strided_async_copies)
{
    local long tile[24];
    global long *own = shared + get_group_id(0) * 48;
    own[ME] = ME;
    barrier(CLK_GLOBAL_MEM_FENCE);
    event_t copy = async_work_group_strided_copy(tile, own, 24, 2, 0);
    wait_group_events(1, &copy);
    copy = async_work_group_copy(own, tile, 24, 0);
    wait_group_events(1, &copy);
    prefetch(own, 48);
    EXPECT(own[ME], ME < 24 ? 2 * ME : ME);
}

TEST(long_atomics)
{
    local long total, least;
    if (ME == 0)
        total = least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(&total, 1L << 33);
    atom_min(&least, -(long)ME << 32);
    atom_or(&shared[get_group_id(0)], 1L << ME);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EXPECT(total + least + shared[get_group_id(0)], (49L << 32) + (1L << 48) - 1);
}

TEST(a_spin_lock)
{
    local int lock, count;
    if (ME == 0)
        lock = count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_cmpxchg(&lock, 0, 1) != 0)
        continue;
    atomic_inc(&count);
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(count, 48);
}

TEST(halves_round_as_asked)
{
    ushort stored[2];
    vstore_half_rtz(2049.0f + 2 * I, 0, (half *)stored);
    vstore_half_rtp(2049.0 + 2 * I, 1, (half *)stored);
    EXPECT(vload_half2(0, (half *)stored).x + vload_half(1, (half *)stored), 4098 + 4 * I);
}

TEST(the_sine_and_cosine_of_one_angle_are_each_right)
{
    float angle = (I - 48) * (I % 3 ? 0.37f : 31000.0f);
    double turns = angle / M_PI;
    EXPECT((fabs(sin(angle) - sinpi(turns)) < 3e-7) + 2 * (fabs(cos(angle) - cospi(turns)) < 3e-7), 3);
}

TEST(macros_tell_the_truth)
{
#if defined(cl_khr_fp16) || defined(__IMAGE_SUPPORT__) || defined(cl_khr_3d_image_writes) || defined(__NVPTX__) ||     \
    defined(__FAST_RELAXED_MATH__) || !defined(cl_khr_fp64) || !defined(cl_khr_int64_extended_atomics)
    EXPECT(0, 1);
#else
    EXPECT(__OPENCL_VERSION__ + __OPENCL_C_VERSION__ + __ENDIAN_LITTLE__ + sizeof(size_t), 249);
#endif
}
