// run: 4000000 auto u8[4000008]%4 u8[8]%4 out:u32[1] i32=8
// small: 40000 auto u8[40008]%4 u8[8]%4 out:u32[1] i32=8
kernel void find_text(global const char *text, global const char *word, global uint *count, int length)
{
    int at = get_global_id(0);
    for (int i = 0; i < length; i++)
        if (text[at + i] != word[i])
            return;
    atomic_inc(count);
}
