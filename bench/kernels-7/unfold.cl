// run: 200704 auto f32[200704] out:f32[1806336] i32=56 i32=56 i32=3 i32=1
// small: 2048 auto f32[2048] out:f32[18432] i32=16 i32=16 i32=3 i32=1
// Lays the windows of a convolution out as the columns of a matrix.
kernel void unfold(global const float *image, global float *matrix, int width, int height, int window, int pad)
{
    int id = get_global_id(0), x = id % width, y = id / width % height, channel = id / (width * height);
    global float *to = matrix + (channel * window * window * height + y) * width + x;
    for (int i = 0; i < window; i++)
        for (int j = 0; j < window; j++) {
            int row = y - pad + i, column = x - pad + j;
            bool inside = row >= 0 && column >= 0 && row < height && column < width;
            *to = inside ? image[(channel * height + row) * width + column] : 0;
            to += width * height;
        }
}
