// run: 131072 256 u32[131072] out:u32[131072] out:u32[131072]
// small: 1280 256 u32[1280] out:u32[1280] out:u32[1280]
// Each group sorts its keys and their places with a bitonic network.
kernel void sort_pairs(global const uint *keys, global uint *sorted, global uint *places)
{
    local uint key[256], place[256];
    uint me = get_local_id(0), id = get_global_id(0);
    key[me] = keys[id] >> 8;
    place[me] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= 256; size <<= 1)
        for (uint gap = size >> 1; gap > 0; gap >>= 1) {
            uint other = me ^ gap;
            if (other > me && (key[me] > key[other]) == ((me & size) == 0)) {
                uint k = key[me], p = place[me];
                key[me] = key[other];
                place[me] = place[other];
                key[other] = k;
                place[other] = p;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    sorted[id] = key[me];
    places[id] = place[me];
}
