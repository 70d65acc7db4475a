// run: 2000 auto f32[4000000] f32[2000] out:f32[2000] i32=2000
// small: 200 auto f32[40000] f32[200] out:f32[200] i32=200
kernel void matvec(global const float *matrix, global const float *x, global float *y, int columns)
{
    size_t row = get_global_id(0);
    global const float *mine = matrix + row * columns;
    float sum = 0;
    for (int k = 0; k < columns; k++)
        sum += mine[k] * x[k];
    y[row] = sum;
}
