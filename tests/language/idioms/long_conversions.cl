// long_conversions: 1 axes, global 2048 1 1, local 0 0 0, offset 0 0 0
// Longs of every size, and those just beside a tie, as floats and doubles.
kernel void long_conversions(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    long any = longs[item] >> x % 64, tie = ((0x1000001L + (x & 2)) << x / 64 + 7) + x % 3 - 1;
    long values[] = {any, tie, -tie, LONG_MIN + x};
    for (int i = 0; i < 4; i++) {
        ulong wide = as_ulong((double)values[i]) * 3 + as_ulong((double)(ulong)values[i]);
        FOLD(as_uint((float)values[i]) * 3 + as_uint((float)(ulong)values[i]));
        FOLD((uint)wide ^ (uint)(wide >> 32));
    }
    results[item] = hash;
}
