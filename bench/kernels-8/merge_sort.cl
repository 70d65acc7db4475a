// run: 131072 256 u32[131072] out:u32[131072]
// small: 1280 256 u32[1280] out:u32[1280]
// Each key finds its rank in the neighbouring run by a binary search.
kernel void merge_sort(global const uint *in, global uint *out)
{
    local uint keys[256];
    uint me = get_local_id(0);
    keys[me] = in[get_global_id(0)];
    for (uint length = 1; length < 256; length <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint key = keys[me], within = me & (length - 1), sibling = (me - within) ^ length, rank = 0;
        for (uint step = length; step > 0; step >>= 1) {
            uint other = sibling + rank + step - 1;
            bool smaller = keys[other] < key || (keys[other] == key && other < me);
            rank = min(rank + (smaller ? step : 0), length);
            if (rank == length)
                break;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        keys[(me & ~(2 * length - 1)) + within + rank] = key;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[me];
}
