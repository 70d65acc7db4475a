// run: 384x384 auto f32[589824] f32[589824] out:f32[589824] i32=384 f32=0.01
// small: 38x38 auto f32[5776] f32[5776] out:f32[5776] i32=38 f32=0.01
kernel void cloth(global const float4 *now, global const float4 *before, global float4 *next, int side, float dt)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 p = now[y * side + x], force = (float4)(0, -9.8f, 0, 0);
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) {
            if ((i == 0 && j == 0) || x + i < 0 || x + i >= side || y + j < 0 || y + j >= side)
                continue;
            float4 d = now[(y + j) * side + x + i] - p;
            d.w = 0;
            force += 50 * (length(d) - 0.1f * length((float2)(i, j))) * normalize(d);
        }
    next[y * side + x] = p + 0.99f * (p - before[y * side + x]) + force * dt * dt;
}
