// row_loads: 1 axes, global 1001 1 1, local 0 0 0, offset 0 0 0
// Rows of each element size. The first starts where the array does, and the last ends with it.
kernel void row_loads(PARAMETERS)
{
    POSITION;
    int n = width / 15 - 1, start = item == items - 1 ? length - n : item * n;
    uint hash = 0;
    for (int k = 0; k < n; k++)
        FOLD(ints[start + k] + bytes[start + k] * shorts[start + k] + (longs[start + k] >> 29));
    global const uchar *p = bytes + start, *end = p + bytes[item] % n;
    while (p < end)
        FOLD(*p++);
    for (int k = item % 7; k < n - 2; k += 3)
        if (bytes[k] + item & 1)
            FOLD(vload3(0, ints + start + k).z + records[start + k].pair[1]);
    for (uint k = 0; k + 4 <= bytes[item] % n; k += 4)
        FOLD(p[-1] + (bytes + start)[k] + (bytes + start)[k + 1] * (bytes + start)[k + 2] - (bytes + start)[k + 3]);
    for (int k = 0, behind = 2; k < n; behind = k, k += 3)
        FOLD(ints[start + behind]);
    results[item] = hash;
}
