// run: 262144 128 u32[262144] out:u32[262144]
// small: 2560 128 u32[2560] out:u32[2560]
// Each group sorts its keys by merging runs: a key finds its place in the other run by bisection.
kernel void merge_by_rank(global const uint *in, global uint *out)
{
    local uint keys[128];
    int i = get_local_id(0);
    keys[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int length = 1; length < 128; length <<= 1) {
        uint key = keys[i];
        int own = i & (length - 1), sibling = (i - own) ^ length, rank = 0;
        for (int step = length; step > 0; step >>= 1) {
            int j = sibling + rank + step - 1;
            uint other = keys[j];
            bool smaller = other < key || (other == key && j < i);
            rank += smaller ? step : 0;
            rank = min(rank, length);
            if (rank == length)
                break;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        keys[(i & ~(2 * length - 1)) + own + rank] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = keys[i];
}
