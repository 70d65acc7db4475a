// run: 1024x1024 64x4 f32[1065024] f32[5] out:f32[1048576] i32=1024 i32=4
// small: 128x80 64x4 f32[11968] f32[5] out:f32[10240] i32=128 i32=4
#define MAX_RADIUS 4

// A high-order stencil, from a tile with its halo in local memory.
kernel void cross_stencil(global const float *in, constant float *weights, global float *out, int width, int radius)
{
    local float tile[4 + 2 * MAX_RADIUS][64 + 2 * MAX_RADIUS];
    int x = get_local_id(0), y = get_local_id(1), pitch = width + 2 * radius;
    int corner = get_group_id(1) * 4 * pitch + get_group_id(0) * 64;
    for (int j = y; j < 4 + 2 * radius; j += 4)
        for (int i = x; i < 64 + 2 * radius; i += 64)
            tile[j][i] = in[corner + j * pitch + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x += radius;
    y += radius;
    float sum = weights[0] * tile[y][x];
    for (int r = 1; r <= radius; r++)
        sum += weights[r] * (tile[y][x - r] + tile[y][x + r] + tile[y - r][x] + tile[y + r][x]);
    out[get_global_id(1) * width + get_global_id(0)] = sum;
}
