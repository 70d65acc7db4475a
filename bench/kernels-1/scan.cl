// run: 2097152 256 i32[2097152]%100 out:i32[2097152]
// small: 20992 256 i32[20992]%100 out:i32[20992]
kernel void scan(global const int *in, global int *out)
{
    local int sums[256];
    uint me = get_local_id(0);
    sums[me] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {
        int before = me >= reach ? sums[me - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[me] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[me];
}
