// run: 16384 auto u32[524288] out:u32[524288] i32=32
// small: 164 auto u32[5248] out:u32[5248] i32=32
kernel void insertion_sort(global const uint *in, global uint *out, int length)
{
    global uint *mine = out + get_global_id(0) * length;
    for (int i = 0; i < length; i++) {
        uint key = in[get_global_id(0) * length + i];
        int j = i;
        for (; j > 0 && mine[j - 1] > key; j--)
            mine[j] = mine[j - 1];
        mine[j] = key;
    }
}
