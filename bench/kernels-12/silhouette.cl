// run: 4096 auto f32[12288] i32[4096]%8 out:f32[4096] i32=4096
// small: 410 auto f32[1230] i32[410]%8 out:f32[410] i32=410
// The silhouette of each point among eight clusters.
kernel void silhouette(global const float *points, global const int *labels, global float *scores, int n)
{
    int i = get_global_id(0), counts[8] = {0};
    float sums[8] = {0};
    float3 p = vload3(i, points);
    for (int j = 0; j < n; j++) {
        sums[labels[j]] += distance(p, vload3(j, points));
        counts[labels[j]]++;
    }
    float own = sums[labels[i]] / max(counts[labels[i]] - 1, 1), nearest = INFINITY;
    for (int c = 0; c < 8; c++)
        if (c != labels[i] && counts[c] > 0)
            nearest = fmin(nearest, sums[c] / counts[c]);
    scores[i] = (nearest - own) / fmax(own, nearest);
}
