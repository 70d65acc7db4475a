// run: 500000 auto u8[500000]%20 i32[4000000]%500000 u8[500000]%9 out:u8[500000]
// small: 5000 auto u8[5000]%20 i32[40000]%5000 u8[5000]%9 out:u8[5000]
// One level of a breadth-first search. A twentieth of the nodes are at the front.
kernel void frontier(global const uchar *levels, global const int *edges, global const uchar *degrees,
                     global uchar *reached)
{
    int node = get_global_id(0);
    if (levels[node] != 3)
        return;
    for (int e = 8 * node; e < 8 * node + degrees[node]; e++)
        if (levels[edges[e]] > 3)
            reached[edges[e]] = 1;
}
