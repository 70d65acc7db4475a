// run: 65536 auto u64[1048576] out:u64[65536] i32=16
// small: 656 auto u64[10496] out:u64[656] i32=16
// Multiplies and rotates 64-bit words, in the manner of the fast checksums.
kernel void mix_words(global const ulong *keys, global ulong *hashes, int words)
{
    global const ulong *key = keys + get_global_id(0) * words;
    ulong h = words * 0x27D4EB2F165667C5ul;
    for (int i = 0; i < words; i++) {
        h ^= rotate(key[i] * 0xC2B2AE3D27D4EB4Ful, 31ul) * 0x9E3779B185EBCA87ul;
        h = rotate(h, 27ul) * 0x9E3779B185EBCA87ul + 0x85EBCA77C2B2AE63ul;
    }
    h = (h ^ h >> 33) * 0xC2B2AE3D27D4EB4Ful;
    hashes[get_global_id(0)] = h ^ h >> 29;
}
