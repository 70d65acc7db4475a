// run: 65536 auto u64[1048576] out:u64[65536] i32=16
// small: 656 auto u64[10496] out:u64[656] i32=16
#define PRIME1 0x9E3779B185EBCA87UL
#define PRIME2 0xC2B2AE3D27D4EB4FUL
#define PRIME3 0x165667B19E3779F9UL

static ulong absorb(ulong state, ulong word)
{
    return rotate(state + word * PRIME2, 31UL) * PRIME1;
}

// Four streams of multiplications and rotations over each record, in the manner of xxHash.
kernel void xxhash(global const ulong *records, global ulong *hashes, int words)
{
    global const ulong *p = records + get_global_id(0) * words;
    ulong a = PRIME1 + PRIME2, b = PRIME2, c = 0, d = -PRIME1;
    for (int i = 0; i < words; i += 4) {
        a = absorb(a, p[i]);
        b = absorb(b, p[i + 1]);
        c = absorb(c, p[i + 2]);
        d = absorb(d, p[i + 3]);
    }
    ulong h = rotate(a, 1UL) + rotate(b, 7UL) + rotate(c, 12UL) + rotate(d, 18UL);
    h = (h ^ h >> 33) * PRIME2;
    h = (h ^ h >> 29) * PRIME3;
    hashes[get_global_id(0)] = (h ^ h >> 32) & 0xffffff;
}
