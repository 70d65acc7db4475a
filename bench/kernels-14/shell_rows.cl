// run: 4096 auto u32[262144] out:u32[262144] i32=64
// small: 41 auto u32[2624] out:u32[2624] i32=64
// Each work-item sorts its own row in global memory, with shrinking gaps.
kernel void shell_rows(global const uint *in, global uint *out, int length)
{
    global uint *row = out + get_global_id(0) * length;
    for (int i = 0; i < length; i++)
        row[i] = in[get_global_id(0) * length + i];
    for (int gap = length / 3; gap > 0; gap = gap == 2 ? 1 : gap / 3)
        for (int i = gap; i < length; i++) {
            uint held = row[i];
            int j = i;
            for (; j >= gap && row[j - gap] > held; j -= gap)
                row[j] = row[j - gap];
            row[j] = held;
        }
}
