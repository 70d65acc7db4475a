// own_counts: 1 axes, global 1024 1 1, local 32 1 1, offset 0 0 0
// Each work-item updates counters of its own, at places that the data picks.
kernel void own_counts(PARAMETERS)
{
    POSITION;
    GROUP;
    local uchar counts[32 * 20];
    for (int k = 0; k < 20; k++)
        counts[me * 20 + k] = k;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < width / 30; k++) {
        counts[me * 20 + bytes[item + k] % 20] += k;
        if (bytes[item + k] > 99)
            out32[item * 3 + bytes[item + k] % 3] ^= ints[item + k];
        reals[item * 3 + bytes[item + k + 1] % 3] += k;
    }
    uint hash = 0;
    for (int k = 0; k < 20; k++)
        FOLD(counts[me * 20 + k]);
    results[item] = hash;
}
