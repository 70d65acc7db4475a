// run: 131072 auto out:u32[131072] u32=99 f32=6
// small: 1311 auto out:u32[1311] u32=99 f32=6
static float uniform(uint4 *s)
{
    uint t = s->x ^ s->x << 11;
    *s = (uint4)(s->yzw, s->w ^ s->w >> 19 ^ t ^ t >> 8);
    return (s->w >> 8) * 0x1p-24f;
}

// Poisson counts, by multiplying uniform numbers.
kernel void arrivals(global uint *counts, uint seed, float mean)
{
    uint id = get_global_id(0) * 2654435761u, count = 0;
    uint4 state = (uint4)(id ^ seed, id * 69069 + 1, id * 1664525 + 7, id + 88675123);
    for (float product = uniform(&state); product > exp(-mean); product *= uniform(&state))
        count++;
    counts[get_global_id(0)] = count;
}
