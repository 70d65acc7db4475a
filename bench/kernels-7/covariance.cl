// run: 256 auto f32[65536] out:f32[65536] i32=256 i32=256
// small: 56 auto f32[3136] out:f32[3136] i32=56 i32=56
// Each work-item takes one row of the upper triangle, and mirrors it.
kernel void covariance(global const float *data, global float *matrix, int columns, int rows)
{
    int first = get_global_id(0);
    for (int second = first; second < columns; second++) {
        float sum = 0;
        for (int i = 0; i < rows; i++)
            sum += data[i * columns + first] * data[i * columns + second];
        matrix[first * columns + second] = sum;
        matrix[second * columns + first] = sum;
    }
}
