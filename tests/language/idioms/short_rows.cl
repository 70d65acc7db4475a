// short_rows: 1 axes, global 1500 1 1, local 0 0 0, offset 0 0 0
// An id taken apart into rows that are about as long as a vector, as in filling a tile and its halo.
kernel void short_rows(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    for (int i = x; i < 2000; i += 1100) {
        FOLD(ints[i / 20 * 23 + clamp(i % 20 - 2, 0, i / 100)] + shorts[i / 18]);
        if (bytes[i] & 3)
            FOLD(bytes[i / 17 * 19 + i % 17] + vload2(i / 9 * 10 + i % 9, longs).y + ints[i / 33]);
        out32[i % 1100 / 18 * 19 + i % 1100 % 18 + x / 1100 * 1200 + (i > x) * 2000] = hash;
    }
    results[item] = hash;
}
