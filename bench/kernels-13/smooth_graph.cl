// run: 32768 auto u32[32768]%12 u32[393216]%32768 f32[524288] out:f32[524288] i32=16
// small: 328 auto u32[328]%12 u32[3936]%328 f32[5248] out:f32[5248] i32=16
// Averages the feature vectors of each node's neighbours.
kernel void smooth_graph(global const uint *degrees, global const uint *neighbours, global const float *features,
                         global float *means, int width)
{
    int node = get_global_id(0), degree = degrees[node];
    for (int f = 0; f < width; f++) {
        float sum = features[node * width + f];
        for (int e = 0; e < degree; e++)
            sum += features[neighbours[node * 12 + e] * width + f];
        means[node * width + f] = sum / (degree + 1);
    }
}
