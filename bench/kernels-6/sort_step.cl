// run: 1048576 auto u32[2097152] out:u32[2097152] u32=9 u32=7
// small: 8192 auto u32[16384] out:u32[16384] u32=9 u32=7
// One pass of a bitonic sort in global memory, with a pair for each work-item.
kernel void sort_step(global const uint *in, global uint *out, uint stage, uint pass)
{
    uint id = get_global_id(0), gap = 1 << (stage - pass);
    uint left = id % gap + id / gap * 2 * gap, right = left + gap;
    uint a = in[left], b = in[right];
    bool rising = id / (1 << stage) % 2 == 0;
    out[left] = rising ? min(a, b) : max(a, b);
    out[right] = rising ? max(a, b) : min(a, b);
}
