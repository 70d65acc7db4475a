// windows: 2 axes, global 700 8 1, local 0 0 0, offset 0 0 0
// Clamps and tests that are settled before their loops. Each bound lies just inside or outside of a tile.
kernel void windows(PARAMETERS)
{
    POSITION;
    int radius = width / 100, side = 2 * radius + 1, edge = width - 189 + 3 * (int)(salt & 1);
    uint hash = 0;
    for (int i = -radius; i <= radius; i++)
        FOLD(ints[y * width + clamp(x + i, 57, edge)]);
    for (int i = 0; i < side; i++)
        if ((uint)(x + radius - i - 121) < edge - 70)
            FOLD(bytes[item + i]);
    for (int i = x - radius; i != x + radius; i++)
        FOLD(i == 326 ? shorts[i] : min((uint)i, 645u));
    for (int i = radius; i > -radius; i--)
        if (2 * x + i > 2 * 192 + 6)
            FOLD(longs[item]);
    for (int i = -radius, at = INT_MAX - 262 - radius; i < radius; i++, at = (uint)at + 1)
        FOLD(max((int)((uint)at + x), 5));
#pragma unroll 1
    for (int i = -9; i <= 9; i++)
        FOLD(ints[y * width + clamp(x + i, 56, 520)]);
    results[item] = hash;
}
