// retries: 1 axes, global 2048 1 1, local 64 1 1, offset 0 0 0
// Atomics that are built on a compare-and-exchange, in both usual forms. The sums are exact in any order.
kernel void retries(PARAMETERS)
{
    POSITION;
    GROUP;
    local uint product;
    if (me == 0)
        product = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint seen = product, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(&product, expected, expected * (ints[item] | 1));
    } while (seen != expected);
    barrier(CLK_LOCAL_MEM_FENCE);

    volatile global uint *sum = counters + bytes[item] % 5;
    for (int k = 0; k < bytes[item] % 3; k++) {
        do
            seen = *sum;
        while (atomic_cmpxchg(sum, seen, seen * (2 * k + 3)) != seen);
    }
    do
        seen = out32[item];
    while (atomic_cmpxchg(out32 + item, seen, as_uint((float)(seen & 255) + x)) != seen);
    results[item] = seen + product;
}
