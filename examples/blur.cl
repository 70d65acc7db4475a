/* A Gaussian blur in two halves. Pixels past an edge repeat it. */

kernel void across(global const uchar4 *picture, global float4 *rows, constant float *weights, int radius)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float4 sum = 0;
    for (int i = -radius; i <= radius; i++)
        sum += weights[radius + i] * convert_float4(picture[y * width + clamp(x + i, 0, width - 1)]);
    rows[y * width + x] = sum;
}

kernel void down(global const float4 *rows, global uchar4 *blurred, constant float *weights, int radius)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float4 sum = 0;
    for (int i = -radius; i <= radius; i++)
        sum += weights[radius + i] * rows[clamp(y + i, 0, height - 1) * width + x];
    blurred[y * width + x] = convert_uchar4_sat_rte(sum);
}
