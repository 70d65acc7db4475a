// run: 4096 128 f32[16384] out:f32[16384] local[2048]
// small: 384 128 f32[1536] out:f32[1536] local[2048]
kernel void gravity_tiled(global const float4 *bodies, global float4 *pull, local float4 *cached)
{
    int me = get_local_id(0), size = get_local_size(0);
    float4 here = bodies[get_global_id(0)], sum = 0;
    for (int tile = 0; tile < get_num_groups(0); tile++) {
        cached[me] = bodies[tile * size + me];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 gap = cached[j] - here;
            float inverse = 1.0f / sqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + 0.01f);
            sum += cached[j].w * inverse * inverse * inverse * gap;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pull[get_global_id(0)] = sum;
}
