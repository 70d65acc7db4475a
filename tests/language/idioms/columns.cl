// columns: 2 axes, global 70 43 1, local 0 0 0, offset 0 0 0
// Transpositions of several sizes of element, in which the rows of a tile lie side by side.
kernel void columns(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    FOLD(ints[x * height + y] + bytes[x * (height + 1) + y + 2] + shorts[x * 100 + y] + ints[item]);
    FOLD(vload2(x * height + y, longs).y + vload3(x * height + y, bytes).z + ints[x * height + 2 * y]);
    out32[x * height + y] = hash;
    vstore2((uchar2)(hash, hash >> 8), x * height + y, out8);
    results[item] = hash;
    out16[item] = hash + bytes[item] + shorts[item] + longs[item];
}
