// nearby: 2 axes, global 400 9 1, local 0 0 0, offset 0 0 0
// Indices that stay close together, some of them only at times, up to both ends of the arrays.
kernel void nearby(PARAMETERS)
{
    POSITION;
    int slow = (int)(x * 0.7f), fast = (int)(x * (1.0f + y));
    uint hash = ints[slow] + ints[length - 1 - fast];
    FOLD(bytes[length - 1 - slow] + shorts[fast] + bytes[x >> 1] + as_uint(floats[abs(x - 100) + y]));
    global const uchar4 *pixels = (global const uchar4 *)bytes;
    FOLD(pixels[slow].y + pixels[length / 4 - 1 - slow].w * pixels[bytes[x] & 31].z + vload2(slow, shorts + 1).y);
    results[item] = hash;
}
