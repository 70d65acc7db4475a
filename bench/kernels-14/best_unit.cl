// run: 8192 auto f32[98304] f32[3072] out:i32[8192] out:f32[8192] i32=256 i32=12
// small: 82 auto f32[984] f32[3072] out:i32[82] out:f32[82] i32=256 i32=12
// The unit of a self-organizing map that points most nearly the same way as each sample.
kernel void best_unit(global const float *samples, global const float *units, global int *best, global float *scores,
                      int count, int features)
{
    int id = get_global_id(0);
    scores[id] = -1;
    for (int u = 0; u < count; u++) {
        float product = 0, own = 0, other = 0;
        for (int f = 0; f < features; f++) {
            float a = samples[id * features + f], b = units[u * features + f];
            product += a * b, own += a * a, other += b * b;
        }
        float score = product / (sqrt(own) * sqrt(other));
        if (score > scores[id]) {
            scores[id] = score;
            best[id] = u;
        }
    }
}
