// run: 768x512 16x16 u8[393216] out:f32[393216] i32=768 i32=512
// small: 80x48 16x16 u8[3840] out:f32[3840] i32=80 i32=48
#define AT(dx, dy) (float)image[(y + (dy)) * width + x + (dx)]

// Harris's corner response.
kernel void corners(global const uchar *image, global float *response, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 3 || y < 3 || x >= width - 3 || y >= height - 3) {
        response[y * width + x] = 0;
        return;
    }
    float xx = 0, xy = 0, yy = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++) {
            float gx = AT(i + 1, j) - AT(i - 1, j), gy = AT(i, j + 1) - AT(i, j - 1);
            xx += gx * gx;
            xy += gx * gy;
            yy += gy * gy;
        }
    response[y * width + x] = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
}
