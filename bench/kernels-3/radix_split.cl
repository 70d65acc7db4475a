// run: 524288 256 u32[524288] out:u32[524288] i32=8
// small: 5120 256 u32[5120] out:u32[5120] i32=8
// Sorts each group's keys by four bits, one bit at a time.
kernel void radix_split(global const uint *in, global uint *out, int first_bit)
{
    local uint keys[256], zeros[512];
    int me = get_local_id(0);
    uint key = in[get_global_id(0)];
    zeros[me] = 0;
    for (int bit = first_bit; bit < first_bit + 4; bit++) {
        uint is_zero = !(key >> bit & 1);
        zeros[256 + me] = is_zero;
        for (int reach = 1; reach < 256; reach <<= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint sum = zeros[256 + me] + zeros[256 + me - reach];
            barrier(CLK_LOCAL_MEM_FENCE);
            zeros[256 + me] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = zeros[256 + me] - is_zero;
        keys[is_zero ? before : zeros[511] + me - before] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = keys[me];
    }
    out[get_global_id(0)] = key;
}
