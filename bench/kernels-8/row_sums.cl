// run: 1080 auto u8[2073600] out:u32[2073600] out:f32[2073600] i32=1920
// small: 108 auto u8[20736] out:u32[20736] out:f32[20736] i32=192
// The first pass of an integral image, and of its squares.
kernel void row_sums(global const uchar *image, global uint *sums, global float *squares, int width)
{
    int row = get_global_id(0) * width;
    sums[row] = image[row];
    squares[row] = image[row] * image[row];
    for (int x = 1; x < width; x++) {
        sums[row + x] = sums[row + x - 1] + image[row + x];
        squares[row + x] = squares[row + x - 1] + image[row + x] * image[row + x];
    }
}
