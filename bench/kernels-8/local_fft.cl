// run: 131072 128 f32[524288] out:f32[524288]
// small: 1280 128 f32[5120] out:f32[5120]
static uint reversed(uint i)
{
    uint result = 0;
    for (int bit = 0; bit < 8; bit++, i >>= 1)
        result = result << 1 | (i & 1);
    return result;
}

// Each group transforms 256 complex numbers.
kernel void local_fft(global const float2 *in, global float2 *out)
{
    local float2 data[256];
    uint me = get_local_id(0), start = get_group_id(0) * 256;
    data[reversed(me)] = in[start + me];
    data[reversed(me + 128)] = in[start + me + 128];
    for (uint span = 1; span < 256; span <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint k = me & (span - 1), i = (me - k) * 2 + k;
        float c, s = sincos(-M_PI_F * k / span, &c);
        float2 a = data[i], b = data[i + span], t = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        data[i] = a + t;
        data[i + span] = a - t;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[start + me] = data[me];
    out[start + me + 128] = data[me + 128];
}
