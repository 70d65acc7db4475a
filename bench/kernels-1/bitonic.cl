// run: 262144 256 u32[262144] out:u32[262144] local[1024]
// small: 2560 256 u32[2560] out:u32[2560] local[1024]
kernel void bitonic(global const uint *in, global uint *out, local uint *keys)
{
    int me = get_local_id(0), size = get_local_size(0);
    keys[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int run = 2; run <= size; run <<= 1)
        for (int gap = run >> 1; gap > 0; gap >>= 1) {
            int partner = me ^ gap;
            if (partner > me) {
                uint mine = keys[me], theirs = keys[partner];
                if ((mine > theirs) == ((me & run) == 0)) {
                    keys[me] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = keys[me];
}
