// run: 768x768 auto f32[1179648] f32[589824] out:f32[589824] i32=768 f32=3
// small: 77x77 auto f32[11858] f32[5929] out:f32[5929] i32=77 f32=3
// Traces each cell back along the flow, and samples the dye there.
kernel void advect(global const float2 *velocity, global const float *dye, global float *moved, int n, float dt)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 from = clamp((float2)(x, y) - dt * (velocity[y * n + x] - 0.5f), 0.0f, n - 1.001f);
    int2 cell = convert_int2(from);
    float2 t = from - convert_float2(cell);
    int at = cell.y * n + cell.x;
    moved[y * n + x] = mix(mix(dye[at], dye[at + 1], t.x), mix(dye[at + n], dye[at + n + 1], t.x), t.y);
}
