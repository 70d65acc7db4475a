// rows_backward: 1 axes, global 6001 1 1, local 0 0 0, offset 0 0 0
// Rows that are read and written from their ends, and read through a clamp. The first and last touch the array's ends.
kernel void rows_backward(PARAMETERS)
{
    POSITION;
    int n = width / 80, start = 3 * items - (item + 1) * n, from = item % 2 ? length - n - item / 2 : item * 8;
    uint hash = 0;
    for (int k = n - 1; k >= 0; k--)
        FOLD(ints[from + k] + bytes[from + k] * shorts[from + k] + (longs[from + k] >> 29));
    for (int k = -3; k < n + 3; k++)
        if (bytes[item] + k & 3)
            FOLD(ints[from + clamp(k, 0, n - 1)] - bytes[from + max(n - 4 - k, 0)] + shorts[from + min(2 * k + 6, n - 1)]);
    results[item] = hash;
    if (start < 0 || item % 37 == 5)
        return;
    for (int k = n - 1; k >= bytes[item] % n; k--) {
        out8[start + k] = k + item;
        out64[start + k] = longs[start + k];
    }
    for (int k = n / 2 - 1; k >= 0; k--)
        vstore2((ushort2)(k, item), k, out16 + start);
    out32[start + n - 1] = hash;
    for (int k = n - 2; k >= 0; k--)
        out32[start + k] = out32[start + k + 1] * 3 + ints[from + k];
}
