// run: 131072 auto u32[131072]%13 u32[1572864]%131072 u32[1572864]%100 u32[131072]%1000 out:u32[131072]
// small: 1310 auto u32[1310]%13 u32[15720]%1310 u32[15720]%100 u32[1310]%1000 out:u32[1310]
// One round of a search for the longest paths.
kernel void relax_edges(global const uint *degrees, global const uint *targets, global const uint *weights,
                        global const uint *before, global uint *after)
{
    uint node = get_global_id(0);
    for (uint e = node * 12; e < node * 12 + degrees[node]; e++)
        if (before[node] + weights[e] > before[targets[e]])
            atomic_max(&after[targets[e]], before[node] + weights[e]);
}
