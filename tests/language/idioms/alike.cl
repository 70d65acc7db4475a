// alike: 1 axes, global 250 1 1, local 0 0 0, offset 0 0 0
// Vectors whose components are made alike, and others that nearly are. One is loaded before it is overwritten.
kernel void alike(PARAMETERS)
{
    size_t i = get_global_id(0);
    int4 a = vload4(i, ints), b = convert_int4(vload4(i, bytes));
    global uint *words = (global uint *)rows;
    vstore4(as_uint4(max(a >> 3, b * (int4)(1, 2, 3, width))), i, words);
    uint4 before = vload4(i, words);
    vstore4(before.yxzw ^ as_uint4(b), i, words);
    vstore4(before + 1, i, words + 1000);
    vstore3(add_sat(vload3(i, bytes), (uchar3)(100, 9, 200)), i, out8);
    vstore4(as_uint4((int4)(a.x & b.x, a.y & b.y, a.z | b.z, a.w & b.w)) + (uint)i, i, words + 2000);
}
