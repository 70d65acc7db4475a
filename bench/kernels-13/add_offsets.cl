// run: 1048576 256 u32[2097152] u32[4096] out:u32[2097152] u32=2097152
// small: 10496 256 u32[20992] u32[41] out:u32[20992] u32=20992
// The last step of a long scan: each group adds its block's offset to two values for each work-item.
kernel void add_offsets(global const uint *scanned, global const uint *offsets, global uint *out, uint n)
{
    local uint offset;
    if (get_local_id(0) == 0)
        offset = offsets[get_group_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint at = get_group_id(0) * get_local_size(0) * 2 + get_local_id(0);
    if (at < n)
        out[at] = scanned[at] + offset;
    at += get_local_size(0);
    if (at < n)
        out[at] = scanned[at] + offset;
}
