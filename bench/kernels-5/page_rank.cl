// run: 200000 auto u32[200000]%24 u32[3200024]%200000 f32[200000] out:f32[200000] f32=0.85
// small: 2000 auto u32[2000]%24 u32[32024]%2000 f32[2000] out:f32[2000] f32=0.85
kernel void page_rank(global const uint *degrees, global const uint *links, global const float *rank,
                      global float *next, float damping)
{
    uint page = get_global_id(0);
    float sum = 0;
    for (uint e = page * 16; e < page * 16 + degrees[page]; e++)
        sum += rank[links[e]] / (degrees[links[e]] + 1);
    next[page] = (1 - damping) / get_global_size(0) + damping * sum;
}
