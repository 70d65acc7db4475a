// run: 112x112x64 auto f32[3211264] out:f32[802816] i32=224
// small: 28x28x10 auto f32[31360] out:f32[7840] i32=56
kernel void max_pool(global const float *in, global float *out, int side)
{
    int x = get_global_id(0), y = get_global_id(1), channel = get_global_id(2);
    float best = -INFINITY;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            int sx = 2 * x + dx, sy = 2 * y + dy;
            if (sx >= 0 && sx < side && sy >= 0 && sy < side)
                best = fmax(best, in[(channel * side + sy) * side + sx]);
        }
    }
    out[(channel * (side / 2) + y) * (side / 2) + x] = best;
}
