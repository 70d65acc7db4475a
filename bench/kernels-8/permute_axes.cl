// run: 1572864 auto f32[1572864] f32[24] out:f32[1572864] i32=24 i32=4096
// small: 15360 auto f32[15360] f32[24] out:f32[15360] i32=24 i32=64
// From channels last to channels first, with a bias for each channel.
kernel void permute_axes(global const float *in, global const float *bias, global float *out, int channels, int pixels)
{
    int id = get_global_id(0), pixel = id % pixels, channel = id / pixels % channels, image = id / pixels / channels;
    out[id] = fmax(in[(image * pixels + pixel) * channels + channel] + bias[channel] - 1, 0);
}
