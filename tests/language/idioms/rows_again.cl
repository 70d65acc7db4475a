// rows_again: 2 axes, global 75 13 1, local 0 0 0, offset 0 0 0
// An outer loop walks the same rows again: short ones, ones longer than any buffer, and ones that grow.
kernel void rows_again(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    for (int c = 0; c < width % 8; c++)
        for (int k = 0; k < width / 3; k++)
            FOLD(ints[x * width + k] ^ shorts[y * width + c + k]);
    for (int c = 0; c < width % 8; c++)
        for (int k = 0; k < 4 * width; k++)
            FOLD(ints[length - (x + 4) * width + k]);
    for (int c = 1; c < height; c++)
        if (bytes[item + c] & 4)
            for (int k = 0; k < 5 * c; k++)
                FOLD(longs[item * height + k]);
    results[item] = hash;
}
