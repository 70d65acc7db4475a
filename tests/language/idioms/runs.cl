// runs: 1 axes, global 1003 1 1, local 0 0 0, offset 0 0 0
// Neighbouring elements, with other accesses to the same arrays between them.
kernel void runs(PARAMETERS)
{
    POSITION;
    int last = length - 16 * (item + 1), far = bytes[item] * 5;
    uint hash = 0;
    for (int k = 0; k < 16; k++)
        FOLD(ints[last + k]);
    FOLD(bytes[3 * item] + 2 * bytes[3 * item + 1] + 3 * bytes[3 * item + 2] + longs[far + 1] - longs[far]);
    for (int c = 0; c < 3; c++) {
        out8[3 * item + c] = hash >> 8 * c;
        out32[3 * item + c] = hash + c;
        out32[3 * item + mode] += c;
    }
    int turned = 3 * (item * 7 % items);
    out64[turned + 2] = hash;
    out64[turned + 1] = out64[turned + 2] + out64[turned];
    out64[turned] = item;
    if (hash & 1) {
        out16[3 * item + 1] = hash;
        out16[3 * item] = item;
    }
    results[item] = records[item].id + records[item].pair[0] * records[item].pair[1];
}
