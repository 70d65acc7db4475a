// clamps: 2 axes, global 403 9 1, local 0 0 0, offset 0 0 0
// Windows that clamp or wrap at the edges of an image, which starts or ends with its array.
kernel void clamps(PARAMETERS)
{
    POSITION;
    int radius = width / 200, last = length - width * 9;
    uint hash = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            int row = clamp(y + dy, 0, 8) * width, at = row + clamp(x + dx * (1 + 4 * dy * dy), 0, width - 1);
            FOLD(ints[at] + bytes[last + at] + (longs[last + at] >> 17) + vload3(at, shorts).y);
            int mirrored = x + 9 * dx;
            if (mirrored < 0)
                mirrored = -mirrored;
            else if (mirrored >= width)
                mirrored = 2 * width - mirrored - 2;
            FOLD(ints[row + mirrored] + shorts[abs(x - 100 * dx)]);
            if (bytes[item] & 1 << (dx + radius))
                FOLD(shorts[row + (x + dx + width) % width] + vload2(0, ints + max(at - 1, 0)).y);
        }
    FOLD(bytes[y * width + (x > 0 ? x - 1 : width - 1)] + ints[2 * min(x + 3, width - 1)]);
    results[item] = hash;
}
