// run: 1048576 auto u32[2097152] out:u32[2097152] u32=64 u32=4
// small: 10496 auto u32[20992] out:u32[20992] u32=64 u32=4
// One pass of a bitonic sort in global memory.
kernel void merge_step(global const uint *in, global uint *out, uint run, uint gap)
{
    uint id = get_global_id(0), left = id % gap + id / gap * 2 * gap, right = left + gap;
    uint a = in[left], b = in[right];
    bool rising = (left & run) == 0;
    out[left] = rising ? min(a, b) : max(a, b);
    out[right] = rising ? max(a, b) : min(a, b);
}
