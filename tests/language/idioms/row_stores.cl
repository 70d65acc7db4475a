// row_stores: 1 axes, global 6001 1 1, local 0 0 0, offset 0 0 0
// Rows of every length are written, updated in place and read back.
kernel void row_stores(PARAMETERS)
{
    POSITION;
    int n = width / 80, start = 3 * items - (item + 1) * n;
    if (start < 0 || item % 37 == 5)
        return;
    for (int k = 0; k < n; k++)
        out32[start + k] = ints[start + k] + k;
    for (int k = 0; k < bytes[item] % n; k++) {
        out8[start + k] = k + item;
        out64[start + k] = longs[start + k];
    }
    for (int k = 0; k < n / 2; k++)
        vstore2((ushort2)(k, item), k, out16 + start);
    uint hash = 0;
    for (int k = item % 3; k < n; k++) {
        FOLD(out32[start + k]);
        out32[start + k] = hash;
    }
    for (int k = 1; k < n; k++)
        out16[start + k] += out16[start + k - 1];
    for (int k = 0; k < n; k++) {
        reals[start + k] = k;
        if (bytes[start + k] < 4)
            break;
    }
    results[item] = hash + out8[start];
}
