// known_quotients: 1 axes, global 300 1 1, local 0 0 0, offset 0 0 0
// Divisions whose operands have known ranges, components that are divided alike, and small vectors read as words.
kernel void known_quotients(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    long rest = longs[item] % 146097, few = longs[item] % 100;
    FOLD(rest / 1460 + few / -7 + few % 9 + (bytes[item] + 70) / 3 + (ints[item] & 0xffff) % 1000);
    FOLD((shorts[item] >> 1) / (bytes[item] + 1) + (ulong)longs[item] % 200 / 3);
    uchar4 p = vload4(bytes[item], bytes);
    short2 q = vload2(ints[item] & 63, shorts);
    FOLD(p.x + 3 * p.y + 5 * p.z + 7 * p.w + q.x - 2 * q.y);
    vstore3(convert_uchar3((convert_int3(vload3(item, bytes)) * 9 - 300) / (int3)(16, 7, 10)), item, out8);
    results[item] = hash;
}
