// run: 16384 auto f32[327680] f32[240] out:f32[196608] i32=20 i32=12
// small: 164 auto f32[3280] f32[240] out:f32[1968] i32=20 i32=12
// How much each point belongs to each cluster, as in fuzzy c-means.
kernel void memberships(global const float *points, global const float *centres, global float *shares, int features,
                        int clusters)
{
    int id = get_global_id(0);
    float total = 0;
    for (int c = 0; c < clusters; c++) {
        float squared = 1e-6f;
        for (int f = 0; f < features; f++) {
            float d = points[id * features + f] - centres[c * features + f];
            squared += d * d;
        }
        shares[id * clusters + c] = 1 / squared;
        total += 1 / squared;
    }
    for (int c = 0; c < clusters; c++)
        shares[id * clusters + c] /= total;
}
