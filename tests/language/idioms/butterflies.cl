// butterflies: 1 axes, global 512 1 1, local 128 1 1, offset 0 0 0
// Pairs at every power of two, in local and global memory: of words, of pairs of words, and under a condition.
kernel void butterflies(PARAMETERS)
{
    POSITION;
    GROUP;
    local uint keys[256];
    local uint2 pairs[256];
    uint hash = 0;
    for (int i = me; i < 256; i += members) {
        keys[i] = ints[item + i];
        pairs[i] = (uint2)(bytes[item + i], i);
    }
    for (int gap = width / 4; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int low = 2 * me - (me & (gap - 1)), far = 2 * x - (x & (gap - 1));
        uint a = keys[low], b = keys[low + gap];
        if (a > b) {
            keys[low] = b;
            keys[low + gap] = a;
            FOLD(longs[far + gap]);
        }
        uint2 p = pairs[low], q = pairs[low + gap];
        pairs[low] = p + q.yx;
        if (b & 1)
            pairs[low + gap] = p - q;
        FOLD(vload4(far + 1, ints).z);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOLD(keys[me / 4 * 8 + me % 4 + 4] + pairs[2 * me - (me & 1)].y + keys[me] + pairs[me + 128].x);
    out32[x / 8 * 16 + x % 8 + 3] = hash;
    results[item] = hash + mul_hi(longs[item], longs[item + 1]) + mul_hi((ulong)longs[item], ~(ulong)salt);
}
