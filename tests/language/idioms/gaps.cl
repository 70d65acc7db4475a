// gaps: 1 axes, global 1000 1 1, local 0 0 0, offset 0 0 0
// Pairs at every distance, as the passes of a sorting network take them. The last loads end with the array.
kernel void gaps(PARAMETERS)
{
    POSITION;
    global uint *words = (global uint *)rows;
    uint hash = 0;
    for (uint gap = 1, pass = 0; gap <= width / 31; gap += gap < 4 ? 1 : gap, pass++) {
        uint left = x % gap + x / gap * 2 * gap, last = 999 % gap + 999 / gap * 2 * gap;
        words[pass * 4096 + left] = ints[left + gap];
        if (x % 50)
            words[pass * 4096 + left + gap] = as_uint(floats[left]);
        FOLD(ints[length - 1 - last + left]);
    }
    results[item] = hash;
}
