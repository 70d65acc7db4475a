// run: 1024x2046 auto f64[4198400] out:f64[4198400] i32=2050 i32=1
// small: 104x200 auto f64[42420] out:f64[42420] i32=210 i32=1
// Relaxes the cells of one colour of a chessboard.
kernel void red_black(global const double *source, global double *grid, int width, int colour)
{
    int y = get_global_id(1) + 1, x = 2 * get_global_id(0) + 1 + ((y + colour) & 1), i = y * width + x;
    grid[i] = 0.25 * (grid[i - 1] + grid[i + 1] + grid[i - width] + grid[i + width] + source[i]);
}
