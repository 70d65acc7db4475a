// shared_loops: 1 axes, global 1024 1 1, local 0 0 0, offset 0 0 0
// Loops that stride by the range. Each limit falls just inside or outside of a tile, and one counter wraps around.
kernel void shared_loops(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    for (int i = x; i < 2 * width + 127; i += width)
        FOLD(ints[i]);
    for (size_t i = x; i <= 3 * (size_t)width + 256; i += width)
        FOLD(bytes[i]);
    for (uint i = 2 * x; i < 2 * width + 2 * 447; i += 2 * width)
        FOLD(shorts[i]);
    for (int i = x; i < 1024 + 577; i += 1024)
        FOLD(longs[i]);
    int turns = 0;
    for (uint i = x + (width << 21) - 700; i < (width << 21) + 1024u && turns < 5; i += width << 21)
        turns += 1 + (i & 1);
    results[item] = hash + turns;
}
