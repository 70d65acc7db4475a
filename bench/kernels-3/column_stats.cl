// run: 2000 auto f32[4000000] out:f32[4000] i32=2000 i32=2000
// small: 200 auto f32[40000] out:f32[400] i32=200 i32=200
kernel void column_stats(global const float *data, global float *stats, int rows, int columns)
{
    int j = get_global_id(0);
    stats[j] = stats[columns + j] = 0;
    for (int i = 0; i < rows; i++)
        stats[j] += data[i * columns + j];
    stats[j] /= rows;
    for (int i = 0; i < rows; i++)
        stats[columns + j] += (data[i * columns + j] - stats[j]) * (data[i * columns + j] - stats[j]);
    stats[columns + j] = sqrt(stats[columns + j] / rows);
}
