// run: 1920x1088 16x16 f32[2088960] out:f32[2088960] i32=1920 i32=1088
// small: 192x112 16x16 f32[21504] out:f32[21504] i32=192 i32=112
#define SIDE 16
#define HALO 2
#define SPAN (SIDE + 2 * HALO)

kernel void blur_tiled(global const float *in, global float *out, int width, int height)
{
    local float tile[SPAN][SPAN];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = get_group_id(0) * SIDE - HALO, top = get_group_id(1) * SIDE - HALO;
    for (int i = ly * SIDE + lx; i < SPAN * SPAN; i += SIDE * SIDE) {
        int x = clamp(left + i % SPAN, 0, width - 1), y = clamp(top + i / SPAN, 0, height - 1);
        tile[i / SPAN][i % SPAN] = in[y * width + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int dy = 0; dy <= 2 * HALO; dy++)
        for (int dx = 0; dx <= 2 * HALO; dx++)
            sum += tile[ly + dy][lx + dx];
    out[get_global_id(1) * width + get_global_id(0)] = sum / 25;
}
