// recurrences: 1 axes, global 6001 1 1, local 0 0 0, offset 0 0 0
// One row is carried from turn to turn, and it says where the next turn reads and writes another.
kernel void recurrences(PARAMETERS)
{
    POSITION;
    int n = width / 1000;
    if (item >= items / 8)
        return;
    global uint *skips = out32 + item * 24;
    global ulong *sums = out64 + item * 24;
    for (int k = 0; k < 24; k++)
        sums[k] = skips[k] = k + 1;
    for (int k = 1; k < n; k++) {
        int skip = skips[k - 1];
        sums[k + skip] = sums[k + skip - 1] * 3 + item;
        skips[k] = bytes[item + k] % 16;
    }
}
