// clamped_bytes: 2 axes, global 403 9 1, local 0 0 0, offset 0 0 0
// The same edges in a kernel that has a lane for each byte.
kernel void clamped_bytes(PARAMETERS)
{
    POSITION;
    uchar sum = bytes[y * width + (x + width - 1) % width];
    for (int dx = -width / 100; dx <= width / 100; dx++)
        sum += sum ^ bytes[y * width + clamp(x + dx, 0, width - 1)] ^ bytes[length - 1 - width + min(x + dx, width)];
    out8[y * width + x] = sum;
}
