// run: 16384 64 u8[4194304]%128 out:u32[2] i32=256
// small: 192 64 u8[49152]%128 out:u32[2] i32=256
kernel void count_words(global const uchar *text, global uint *totals, int chunk)
{
    int start = get_global_id(0) * chunk;
    uint words = 0, lines = 0;
    bool inside = start > 0 && text[start - 1] > ' ';
    for (int i = start; i < start + chunk; i++) {
        uchar c = text[i];
        if (c == '\n')
            lines++;
        if (c > ' ' && !inside)
            words++;
        inside = c > ' ';
    }
    atomic_add(&totals[0], words);
    atomic_add(&totals[1], lines);
}
