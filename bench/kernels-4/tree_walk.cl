// run: 65536 auto f32[65536] f32[131072] out:i32[65536] i32=32767
// small: 655 auto f32[65536] f32[1310] out:i32[655] i32=32767
// Each work-item visits its own part of a binary tree, with a stack, as a ray does in a hierarchy of boxes.
kernel void tree_walk(global const float2 *nodes, global const float2 *queries, global int *leaves, int count)
{
    float2 query = queries[get_global_id(0)];
    int stack[32], top = 0, found = 0;
    stack[top++] = 0;
    while (top) {
        int node = stack[--top];
        float2 gap = nodes[node] - query;
        if (node > 2 && dot(gap, gap) > 0.22f)
            continue;
        if (2 * node + 2 >= count) {
            found++;
        } else {
            stack[top++] = 2 * node + 1;
            stack[top++] = 2 * node + 2;
        }
    }
    leaves[get_global_id(0)] = found;
}
