// run: 1024x1024 16x16 u32[1048576]%1000 out:u32[1048576] u32=77
// small: 112x112 16x16 u32[12544]%1000 out:u32[12544] u32=77
// One step of Floyd and Warshall's method.
kernel void shortest_paths(global const uint *lengths, global uint *next, uint via)
{
    uint x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
    uint direct = lengths[y * n + x], around = lengths[y * n + via] + lengths[via * n + x];
    if (around < direct)
        next[y * n + x] = around;
}
