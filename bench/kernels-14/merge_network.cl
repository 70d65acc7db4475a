// run: 1048576 auto f32[2097152] out:f32[2097152] u32=1024 u32=32
// small: 10240 auto f32[20480] out:f32[20480] u32=1024 u32=32
// One step of Batcher's odd-even merge.
kernel void merge_network(global const float *in, global float *out, uint size, uint stride)
{
    uint id = get_global_id(0), at = 2 * id - (id & (stride - 1));
    if ((id & (size / 2 - 1)) < stride)
        return;
    float a = in[at - stride], b = in[at];
    out[at - stride] = fmin(a, b);
    out[at] = fmax(a, b);
}
