// run: 32768 auto f32[524288] u8[8192]%16 f32[8192] out:f32[32768] i32=32
// small: 328 auto f32[5248] u8[8192]%16 f32[8192] out:f32[328] i32=32
// Decision trees of depth 7, each stored as a heap of 256 nodes.
kernel void forest(global const float *samples, global const uchar *features, global const float *values,
                   global float *scores, int trees)
{
    global const float *sample = samples + get_global_id(0) * 16;
    float score = 0;
    for (int t = 0; t < trees; t++) {
        int node = 1;
        while (node < 128)
            node = 2 * node + (sample[features[t * 256 + node]] > values[t * 256 + node]);
        score += values[t * 256 + node];
    }
    scores[get_global_id(0)] = score / trees;
}
