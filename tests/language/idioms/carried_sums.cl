// carried_sums: 1 axes, global 1024 1 1, local 64 1 1, offset 0 0 0
// Values that go round a loop with barriers: one is done with when its successor is made, and the others are not.
kernel void carried_sums(PARAMETERS)
{
    POSITION;
    GROUP;
    local uint tile[64];
    uint sum = item, old = ints[item], first = bytes[item], second = shorts[item], hash = 0;
    for (int k = 0; k < width / 200; k++) {
        tile[me] = ints[item + k];
        barrier(CLK_LOCAL_MEM_FENCE);
        uint fresh = old * 5, next = second + tile[(me + 5) % 64];
        for (int j = 0; j < width / 300; j++) {
            sum = sum * 3 + tile[(me + j) % 64];
            fresh ^= sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOLD(old - fresh + first);
        old = fresh;
        first = second;
        second = next;
    }
    results[item] = sum + hash + old + second;
}
