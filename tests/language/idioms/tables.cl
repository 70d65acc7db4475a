// tables: 1 axes, global 1024 1 1, local 64 1 1, offset 0 0 0
// Small tables in each kind of memory, one of which is shorter than its index could reach.
constant uchar odd_sized[11] = {9, 8, 7, 200, 5, 4, 3, 2, 1, 0, 77};
constant short several[3][20] = {{1, 2, 3, 4}, {5, 6, -7, 8, 9, 10, 11}, {12, 13, 14, [19] = 15}};

kernel void tables(PARAMETERS)
{
    POSITION;
    GROUP;
    local int shared[64];
    shared[me] = ints[item];
    barrier(CLK_LOCAL_MEM_FENCE);
    uchar byte = bytes[item];
    uint hash = ints[byte] + bytes[byte ^ 85] + shorts[byte >> 1] + as_uint(floats[byte & 15]);
    FOLD(table[byte % 8] + odd_sized[ints[item] % 6 + 5] + shared[byte >> 2]);
    FOLD(ints[768 + byte] + several[1][byte % 20] + several[2][ints[item] % 10 + 10] + shared[32 + (byte & 31)]);
    if (byte < width / 64)
        FOLD((ints + length - width / 64)[byte] + (shared + 48)[byte]);
    results[item] = hash;
}
