// run: 65536 auto u64[262144] out:u64[65536] u64=506097522914230528 u64=1084818905618843912
// small: 655 auto u64[2620] out:u64[655] u64=506097522914230528 u64=1084818905618843912
// SipHash-2-4 of 32-byte messages.
static void sip_round(ulong *v)
{
    v[0] += v[1];
    v[1] = rotate(v[1], 13UL) ^ v[0];
    v[0] = rotate(v[0], 32UL);
    v[2] += v[3];
    v[3] = rotate(v[3], 16UL) ^ v[2];
    v[0] += v[3];
    v[3] = rotate(v[3], 21UL) ^ v[0];
    v[2] += v[1];
    v[1] = rotate(v[1], 17UL) ^ v[2];
    v[2] = rotate(v[2], 32UL);
}

kernel void siphash(global const ulong *messages, global ulong *tags, ulong k0, ulong k1)
{
    size_t id = get_global_id(0);
    ulong v[4] = {k0 ^ 0x736f6d6570736575UL, k1 ^ 0x646f72616e646f6dUL, k0 ^ 0x6c7967656e657261UL,
                  k1 ^ 0x7465646279746573UL};
    for (int i = 0; i <= 4; i++) {
        ulong word = i < 4 ? messages[4 * id + i] : 32UL << 56;
        v[3] ^= word;
        sip_round(v);
        sip_round(v);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    for (int i = 0; i < 4; i++)
        sip_round(v);
    tags[id] = v[0] ^ v[1] ^ v[2] ^ v[3];
}
