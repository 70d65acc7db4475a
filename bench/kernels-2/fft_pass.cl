// run: 524288 auto f32[2097152] out:f32[2097152] i32=8
// small: 4096 auto f32[16384] out:f32[16384] i32=8
kernel void fft_pass(global const float2 *in, global float2 *out, int span)
{
    int i = get_global_id(0), half_count = get_global_size(0), k = i & (span - 1);
    float2 a = in[i], b = in[i + half_count];
    float c, s = sincos(-M_PI_F * k / span, &c);
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    int j = (i << 1) - k;
    out[j] = a + b;
    out[j + span] = a - b;
}
