// run: 128x128x128 auto f32[2515456] f32[2515456] out:f32[2515456] i32=136
// small: 28x28x28 auto f32[46656] f32[46656] out:f32[46656] i32=36
constant float weights[5] = {-8.54f, 1.6f, -0.2f, 0.025f, -0.0018f};

kernel void wave3d(global const float *now, global const float *before, global float *next, int side)
{
    size_t at = ((get_global_id(2) + 4) * side + get_global_id(1) + 4) * side + get_global_id(0) + 4;
    float curve = weights[0] * now[at];
    for (int r = 1; r <= 4; r++)
        curve += weights[r] * (now[at + r] + now[at - r] + now[at + r * side] + now[at - r * side] +
                               now[at + r * side * side] + now[at - r * side * side]);
    next[at] = 2 * now[at] - before[at] + 0.05f * curve;
}
