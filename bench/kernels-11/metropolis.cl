// run: 8192 auto out:f32[16384] i32=200
// small: 82 auto out:f32[164] i32=200
static float draw(ulong *state)
{
    ulong z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (z >> 40) * 0x1p-24f;
}

static float energy(float2 p)
{
    return pown(1 - p.x, 2) + 10 * pown(p.y - p.x * p.x, 2);
}

// A Markov chain for each work-item.
kernel void metropolis(global float2 *means, int steps)
{
    ulong state = get_global_id(0) << 32;
    float2 at = 0, sum = 0;
    for (int i = 0; i < steps; i++) {
        float2 next = at;
        next.x += draw(&state) - 0.5f;
        next.y += draw(&state) - 0.5f;
        if (draw(&state) < native_exp(energy(at) - energy(next)))
            at = next;
        sum += at;
    }
    means[get_global_id(0)] = sum / steps;
}
