// long_division: 1 axes, global 6000 1 1, local 0 0 0, offset 0 0 0
// Dividends and divisors of every length, exact multiples and their neighbours.
kernel void long_division(PARAMETERS)
{
    POSITION;
    ulong a = (ulong)longs[item] >> bytes[item] % 64, b = (ulong)longs[item + 1] >> bytes[item + 1] % 64 | 1;
    if (item % 4 == 0)
        a = (item % 8 ? ULONG_MAX : a) / b * b - item % 3;
    long n = item % 5 ? (long)a * (1 - (item & 2)) : LONG_MIN, d = (long)(b | 2) * (1 - 2 * (item & 1));
    d = d == -1 ? LONG_MIN : d;
    out64[PLANAR(0)] = a / b + 31 * (a % (b + 1 | 2));
    out64[PLANAR(1)] = n / d + 31 * (ulong)(n % 1000003) + (ulong)(n / -7);
    out64[PLANAR(2)] = a % salt + 31 * (a / 10) + (ulong)((long)b % d);
    out64[PLANAR(0)] += a % 2147483647 + 31 * ((ulong)n % 4294934529u) + 37 * (ulong)(n % 4194303) + ~a % LONG_MAX;
    long place = (long)item * (width * 64) - 1000;
    out64[PLANAR(1)] += place / (width - 7) + 31 * (place % -10) + 37 * ((ulong)place % 18) + (ulong)place / (bytes[item] + 1);
    ulong halfway = (a | 1UL << 63) >> 40 << 40 | 1UL << 39;
    reals[PLANAR(0)] = a;
    reals[PLANAR(1)] = (halfway >> item % 11) + item % 3 - 1;
    results[item] = mul_hi((uint)a, (uint)b) + mul_hi((uint)a, 0xfffffff1u);
}
