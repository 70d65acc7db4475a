// run: 131072 auto u8[2097152] f32[4096] out:f32[131072] i32=16
// small: 1311 auto u8[20976] f32[4096] out:f32[1311] i32=16
// Distances to product-quantized vectors, from a table for each part.
kernel void code_distances(global const uchar *codes, global const float *tables, global float *distances, int parts)
{
    int id = get_global_id(0);
    float sum = 0;
    for (int part = 0; part < parts; part++)
        sum += tables[part * 256 + codes[id * parts + part]];
    distances[id] = sum;
}
