// own_limits: 2 axes, global 203 9 1, local 0 0 0, offset 0 0 0
// Loops whose ends differ between work-items. Some are a fixed distance apart; some are empty or wrap around.
kernel void own_limits(PARAMETERS)
{
    POSITION;
    int radius = width / 100;
    uint hash = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x + radius; i > x - radius; i--)
            FOLD(i * j);
    for (int i = max(x - radius, 0); i <= min(x + radius, width - 1); i++)
        FOLD(bytes[y * width + i]);
    for (int i = max(-radius, -x); i <= min(radius, width - 1 - x); i++)
        FOLD(ints[item + i]);
    for (uint i = x - 100u; i < x - 100u + 2 * radius; i++)
        FOLD(i);
    for (uint i = x - 100u; i > x - 100u - radius; i--)
        FOLD(i);
    for (long i = ints[item]; i < (long)ints[item] + width / 20; i += 3)
        FOLD(i);
    for (int i = x * radius; i < (x + 1) * radius; i += 2)
        FOLD(shorts[i]);
    for (int i = x; i < x - radius; i++)
        FOLD(i);
    for (global const short *at = shorts + x, *end = at + radius; at < end; at++)
        FOLD(*at);
    for (uchar i = x; i != (uchar)(x + width); i++)
        FOLD(i);
    uint turn = x - 100u;
    do
        FOLD(turn);
    while (++turn < 3 && turn < x - 100u + radius);
    results[item] = hash;
}
