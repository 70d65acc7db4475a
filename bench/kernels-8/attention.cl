// run: 512 64 f32[16384] f32[16384] f32[16384] out:f32[16384] i32=512
// small: 64 64 f32[2048] f32[2048] f32[2048] out:f32[2048] i32=41
#define DEPTH 32

// One query for each work-item, with a running softmax over the keys.
kernel void attention(global const float *queries, global const float *keys, global const float *values,
                      global float *out, int count)
{
    int id = get_global_id(0);
    float query[DEPTH], mixed[DEPTH], highest = -INFINITY, total = 0;
    for (int d = 0; d < DEPTH; d++) {
        query[d] = queries[id * DEPTH + d];
        mixed[d] = 0;
    }
    for (int k = 0; k < count; k++) {
        float score = 0;
        for (int d = 0; d < DEPTH; d++)
            score += query[d] * keys[k * DEPTH + d];
        float higher = fmax(highest, score), fade = exp(highest - higher), weight = exp(score - higher);
        for (int d = 0; d < DEPTH; d++)
            mixed[d] = mixed[d] * fade + weight * values[k * DEPTH + d];
        total = total * fade + weight;
        highest = higher;
    }
    for (int d = 0; d < DEPTH; d++)
        out[id * DEPTH + d] = mixed[d] / total;
}
