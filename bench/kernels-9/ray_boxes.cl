// run: 256x128 auto f32[512] out:f32[131072] i32=64
// small: 26x13 auto f32[512] out:f32[1352] i32=64
typedef struct {
    float4 corner, size;
} box;

kernel void ray_boxes(global const box *boxes, global float4 *picture, int count)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), hit = -1;
    float4 eye = (float4)(0.5f, 0.5f, -2, 0);
    float4 ray = normalize((float4)((x + 0.3f) / width - 0.5f, (y + 0.3f) / get_global_size(1) - 0.5f, 2, 0));
    float4 inverse = 1 / ray;
    float nearest = INFINITY;
    for (int i = 0; i < count; i++) {
        float4 a = (boxes[i].corner - eye) * inverse, b = (boxes[i].corner + 0.2f * boxes[i].size - eye) * inverse;
        float4 low = fmin(a, b), high = fmax(a, b);
        float enter = fmax(fmax(low.x, low.y), low.z), leave = fmin(fmin(high.x, high.y), high.z);
        if (enter <= leave && enter < nearest) {
            nearest = enter;
            hit = i;
        }
    }
    picture[y * width + x] = hit < 0 ? (float4)(0.1f) : boxes[hit].size / nearest;
}
