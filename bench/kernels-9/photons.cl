// run: 8192 auto out:f32[8192] out:u32[64] i32=8
// small: 82 auto out:f32[82] out:u32[64] i32=8
static float draw(uint *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * (1.0f / 16777216);
}

// Photons scatter in a slab until they leave it or are absorbed.
kernel void photons(global float *paths, global uint *absorbed, int count)
{
    uint state = get_global_id(0) * 2654435761u + 12345;
    float path = 0;
    for (int p = 0; p < count; p++) {
        float depth = 0, direction = 1;
        for (;;) {
            float length = -log(draw(&state));
            depth += length * direction;
            path += length;
            if (depth < 0 || depth >= 8)
                break;
            if (draw(&state) < 0.05f) {
                atomic_inc(&absorbed[(int)(depth * 8)]);
                break;
            }
            direction = 2 * draw(&state) - 1;
        }
    }
    paths[get_global_id(0)] = path;
}
