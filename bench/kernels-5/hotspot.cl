// run: 1024x1024 16x16 f32[1048576] f32[1048576] out:f32[1048576] i32=1024 f32=0.1
// small: 96x112 16x16 f32[10752] f32[10752] out:f32[10752] i32=96 f32=0.1
// One step of a chip's temperature, from a tile with a halo.
kernel void hotspot(global const float *heat, global const float *power, global float *next, int width, float rate)
{
    local float tile[18][18];
    int x = get_global_id(0), y = get_global_id(1), height = get_global_size(1);
    int tx = get_local_id(0) + 1, ty = get_local_id(1) + 1;
    tile[ty][tx] = heat[y * width + x];
    if (tx == 1)
        tile[ty][0] = heat[y * width + max(x - 1, 0)];
    if (tx == 16)
        tile[ty][17] = heat[y * width + min(x + 1, width - 1)];
    if (ty == 1)
        tile[0][tx] = heat[max(y - 1, 0) * width + x];
    if (ty == 16)
        tile[17][tx] = heat[min(y + 1, height - 1) * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float here = tile[ty][tx];
    float flow = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1] - 4 * here;
    next[y * width + x] = here + rate * (power[y * width + x] + flow + (80 - here) * 0.01f);
}
