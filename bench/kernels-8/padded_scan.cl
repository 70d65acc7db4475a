// run: 262144 128 u32[524288]%100 out:u32[524288] local[1100]
// small: 2560 128 u32[5120]%100 out:u32[5120] local[1100]
// An extra word after every 32 avoids bank conflicts on a GPU.
#define PAD(i) ((i) + ((i) >> 5))

kernel void padded_scan(global const uint *in, global uint *out, local uint *tree)
{
    int me = get_local_id(0), half_n = get_local_size(0), start = get_group_id(0) * 2 * half_n, offset = 1;
    tree[PAD(me)] = in[start + me];
    tree[PAD(me + half_n)] = in[start + me + half_n];
    for (int d = half_n; d > 0; d >>= 1, offset *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d)
            tree[PAD(offset * (2 * me + 2) - 1)] += tree[PAD(offset * (2 * me + 1) - 1)];
    }
    if (me == 0)
        tree[PAD(2 * half_n - 1)] = 0;
    for (int d = 1; d <= half_n; d *= 2) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d) {
            int a = PAD(offset * (2 * me + 1) - 1), b = PAD(offset * (2 * me + 2) - 1);
            uint left = tree[a];
            tree[a] = tree[b];
            tree[b] += left;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[start + me] = tree[PAD(me)];
    out[start + me + half_n] = tree[PAD(me + half_n)];
}
