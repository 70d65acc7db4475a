// run: 128x96 auto f32[12288] out:f32[12288] i32=128 i32=96
// small: 13x10 auto f32[130] out:f32[130] i32=13 i32=10
#define SEARCH 3
#define PATCH 1

static float pixel(global const float *image, int x, int y, int width, int height)
{
    return image[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

// Non-local means.
kernel void similar_patches(global const float *in, global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0, total = 0;
    for (int v = -SEARCH; v <= SEARCH; v++)
        for (int u = -SEARCH; u <= SEARCH; u++) {
            float apart = 0;
            for (int j = -PATCH; j <= PATCH; j++)
                for (int i = -PATCH; i <= PATCH; i++) {
                    float d = pixel(in, x + i, y + j, width, height) - pixel(in, x + u + i, y + v + j, width, height);
                    apart += d * d;
                }
            float weight = exp(-apart);
            sum += weight * pixel(in, x + u, y + v, width, height);
            total += weight;
        }
    out[y * width + x] = sum / total;
}
