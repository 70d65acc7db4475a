// run: 4096 auto u32[16384] out:f32[2097152] i32=512
// small: 41 auto u32[164] out:f32[20992] i32=512
#define WORDS 19
#define MIDDLE 9

typedef struct {
    uint matrix, mask_b, mask_c, seed;
} twister_setup;

kernel void twister(global const twister_setup *setups, global float *out, int count)
{
    int id = get_global_id(0);
    twister_setup own = setups[id];
    uint state[WORDS];
    state[0] = own.seed;
    for (int i = 1; i < WORDS; i++)
        state[i] = 1812433253u * (state[i - 1] ^ state[i - 1] >> 30) + i;
    for (int n = 0, at = 0; n < count; n++) {
        int next = at + 1 == WORDS ? 0 : at + 1, far = (at + MIDDLE) % WORDS;
        uint y = (state[at] & 0xfffffffeu) | (state[next] & 1);
        y = state[at] = state[far] ^ y >> 1 ^ (y & 1 ? own.matrix : 0);
        at = next;
        y ^= y >> 12;
        y ^= y << 7 & own.mask_b;
        y ^= y << 15 & own.mask_c;
        y ^= y >> 18;
        out[id + n * get_global_size(0)] = (y + 1.0f) / 4294967296.0f;
    }
}
