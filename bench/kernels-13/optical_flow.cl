// run: 320x240 auto f32[76800] f32[76800] out:f32[153600] i32=320 i32=240
// small: 32x24 auto f32[768] f32[768] out:f32[1536] i32=32 i32=24
#define RADIUS 3

// Lucas and Kanade's estimate of motion.
kernel void optical_flow(global const float *before, global const float *after, global float2 *flow, int width,
                         int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x <= RADIUS || y <= RADIUS || x >= width - RADIUS - 1 || y >= height - RADIUS - 1)
        return;
    float xx = 0.01f, xy = 0, yy = 0.01f, xt = 0, yt = 0;
    for (int j = -RADIUS; j <= RADIUS; j++)
        for (int i = -RADIUS; i <= RADIUS; i++) {
            int at = (y + j) * width + x + i;
            float dx = 0.5f * (before[at + 1] - before[at - 1]), dy = 0.5f * (before[at + width] - before[at - width]);
            float dt = after[at] - before[at];
            xx += dx * dx, xy += dx * dy, yy += dy * dy, xt += dx * dt, yt += dy * dt;
        }
    flow[y * width + x] = fabs((float2)(xy * yt - yy * xt, xy * xt - xx * yt)) / (xx * yy - xy * xy);
}
