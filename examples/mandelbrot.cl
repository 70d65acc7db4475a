kernel void mandelbrot(global uchar *shades, float left, float top, float step)
{
    int column = get_global_id(0), row = get_global_id(1);
    float2 c = (float2)(left + column * step, top + row * step), z = 0;
    int n = 0;
    for (; n < 256 && dot(z, z) < 4; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    shades[row * get_global_size(0) + column] = n == 256 ? 0 : min(8 * n, 255);
}
