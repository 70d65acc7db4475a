// totals: 1 axes, global 5003 1 1, local 0 0 0, offset 0 0 0
// Arrays that are only updated atomically, each in one way, beside one whose updates are mixed.
kernel void totals(PARAMETERS)
{
    POSITION;
    atomic_inc(&counters[bytes[item] % 60]);
    atomic_sub(&counters[63], ints[item]);
    if (bytes[item] & 1)
        atomic_max((global int *)reals + bytes[item + 1], -abs(shorts[item]) + 20000);
    atomic_xor(&results[item / 3], ints[item]);
    atomic_or(&out32[bytes[item]], 1 << item % 32);
    atomic_add(&out32[300], item);
}
