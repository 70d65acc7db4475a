// run: 4096 auto f32[16384] f32[8192] out:i32[32768] i32=2048
// small: 410 auto f32[1640] f32[820] out:i32[3280] i32=205
#define K 8

typedef struct {
    float x, y, z, weight;
} point;

kernel void nearest_k(global const float *query_data, global const float *point_data, global int *nearest, int count)
{
    global const point *queries = (global const point *)query_data, *points = (global const point *)point_data;
    int id = get_global_id(0), which[K];
    float best[K];
    point q = queries[id];
    for (int k = 0; k < K; k++)
        best[k] = MAXFLOAT, which[k] = -1;
    for (int i = 0; i < count; i++) {
        float dx = points[i].x - q.x, dy = points[i].y - q.y, dz = points[i].z - q.z;
        float d = dx * dx + dy * dy + dz * dz;
        if (d < best[K - 1]) {
            int k = K - 1;
            for (; k > 0 && best[k - 1] > d; k--)
                best[k] = best[k - 1], which[k] = which[k - 1];
            best[k] = d, which[k] = i;
        }
    }
    for (int k = 0; k < K; k++)
        nearest[id * K + k] = which[k];
}
