// run: 100000 auto f32[2400000] f32[768] out:i32[100000] i32=100000 i32=32 i32=24
// small: 1000 auto f32[24000] f32[768] out:i32[1000] i32=1000 i32=32 i32=24
kernel void kmeans(global const float *points, global const float *centers, global int *nearest, int count,
                   int clusters, int features)
{
    int point = get_global_id(0);
    if (point >= count)
        return;
    float best = FLT_MAX;
    int chosen = 0;
    for (int c = 0; c < clusters; c++) {
        float distance = 0;
        for (int f = 0; f < features; f++) {
            float gap = points[point * features + f] - centers[c * features + f];
            distance += gap * gap;
        }
        if (distance < best) {
            best = distance;
            chosen = c;
        }
    }
    nearest[point] = chosen;
}
