// one_element: 2 axes, global 203 9 1, local 0 0 0, offset 0 0 0
// Several branches store to one element. Not every work-item does, and some read it back in between.
kernel void one_element(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    if (x == 7)
        return;
    switch (bytes[item] & 7) {
    case 0:
        out8[y * width + x] = ints[item];
        break;
    case 1:
        out8[y * width + x] = shorts[item] / 3;
        hash = longs[item];
        break;
    case 2:
        break;
    default:
        out8[y * width + x] = 9;
    }
    out16[item] = 1;
    for (int i = 0; i < (bytes[item] & 15); i++)
        if (ints[item + i] % 3 == 0)
            out16[item] = i;
    out32[item] = 5;
    if (shorts[item] & 1) {
        FOLD(out32[item + (width > 999)]);
        out32[item] = ints[item];
    }
    for (int i = 0; i < width / 100; i++) {
        if (ints[item] >> i & 1) {
            rows[4 * item + 2 * i] = longs[item];
            rows[4 * item + 2 * i + 1] = i;
        } else if (shorts[item + i] > 0) {
            rows[4 * item + 2 * i + 1] = bytes[item];
            rows[4 * item + 2 * i] = floats[item] > 0;
        }
    }
    results[item] = hash;
}
