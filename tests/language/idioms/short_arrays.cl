// short_arrays: 1 axes, global 1003 1 1, local 0 0 0, offset 0 0 0
// Short private arrays with an index for each lane, and quotients that step evenly on one side of zero.
kernel void short_arrays(PARAMETERS)
{
    POSITION;
    float window[7];
    uchar marks[5] = {1, 2, 3};
    for (int i = 0; i < 7; i++)
        window[i] = shorts[x + i];
    int least = bytes[x] % 7;
    for (int i = 0; i < 7; i++)
        if (window[i] < window[least])
            least = i;
    window[least] = window[bytes[x + 1] % 7];
    if (x % 3)
        marks[least % 5] += least;
    uint hash = 0;
    for (int i = 0; i < 5; i++)
        FOLD(marks[i] + as_uint(window[i]));
    FOLD(ints[(2 * x - 1001) / 2 + 600] + ints[(6 * x + 1u) / 3] + ints[(901 - 3 * x) / 3 + 800]);
    results[item] = hash;
}
