// run: 1048576 128 u32[2097152]%50 out:u32[2097152] local[1024]
// small: 10496 128 u32[20992]%50 out:u32[20992] local[1024]
kernel void blelloch(global const uint *in, global uint *out, local uint *tree)
{
    int me = get_local_id(0), n = 2 * get_local_size(0), id = get_global_id(0), offset = 1;
    tree[2 * me] = in[2 * id];
    tree[2 * me + 1] = in[2 * id + 1];
    for (int active = n >> 1; active > 0; active >>= 1, offset <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active)
            tree[offset * (2 * me + 2) - 1] += tree[offset * (2 * me + 1) - 1];
    }
    if (me == 0)
        tree[n - 1] = 0;
    for (int active = 1; active < n; active <<= 1) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < active) {
            int a = offset * (2 * me + 1) - 1, b = offset * (2 * me + 2) - 1;
            uint carried = tree[a];
            tree[a] = tree[b];
            tree[b] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * id] = tree[2 * me];
    out[2 * id + 1] = tree[2 * me + 1];
}
