// run: 4096 auto u32[4096]%3000 out:u32[4096]
// small: 410 auto u32[410]%300 out:u32[410]
kernel void rank_sort(global const uint *in, global uint *out)
{
    int id = get_global_id(0), n = get_global_size(0), rank = 0;
    uint own = in[id];
    for (int j = 0; j < n; j++)
        rank += in[j] < own || (in[j] == own && j < id);
    out[rank] = own;
}
