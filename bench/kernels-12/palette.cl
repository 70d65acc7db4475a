// run: 2097152 auto u8[2097152] u8[1024] out:u8[8388608]
// small: 20972 auto u8[20972] u8[1024] out:u8[83888]
// Indexed colour to RGBA.
kernel void palette(global const uchar *indices, constant uchar4 *colours, global uchar4 *pixels)
{
    size_t i = get_global_id(0);
    pixels[i] = colours[indices[i]];
}
