// run: 2097152 auto u16[2097152]%4096 f32[65] out:f32[2097152] f32=0.015625
// small: 20972 auto u16[20972]%4096 f32[65] out:f32[20972] f32=0.015625
// A piecewise linear curve.
kernel void calibrate(global const ushort *readings, constant float *curve, global float *out, float scale)
{
    float at = readings[get_global_id(0)] * scale;
    int knot = (int)at;
    out[get_global_id(0)] = curve[knot] + (at - knot) * (curve[knot + 1] - curve[knot]);
}
