// carried_pointer: 1 axes, global 363 1 1, local 33 1 1, offset 0 0 0
// An address is computed before a barrier, and after it meets another way to the same element.
kernel void carried_pointer(PARAMETERS)
{
    local uint tile[33];
    POSITION;
    GROUP;
    int value = shorts[item];
    uint sum = 0;
    for (int round = 0; round < (int)get_local_size(0) % 4; round++) {
        tile[me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&tile[(uint)value % members], value);
        atomic_inc(&tile[0]);
        barrier(CLK_LOCAL_MEM_FENCE);
        sum = tile[me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    results[item] = sum;
}
