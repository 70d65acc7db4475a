// run: 131072 auto u32[262144] u32[4] out:u32[262144]
// small: 1311 auto u32[2622] u32[4] out:u32[2622]
// The XTEA block cipher.
kernel void xtea(global const uint2 *plain, constant uint *key, global uint2 *cipher)
{
    uint2 v = plain[get_global_id(0)];
    uint sum = 0;
    for (int round = 0; round < 32; round++) {
        v.x += (((v.y << 4) ^ (v.y >> 5)) + v.y) ^ (sum + key[sum & 3]);
        sum += 0x9E3779B9u;
        v.y += (((v.x << 4) ^ (v.x >> 5)) + v.x) ^ (sum + key[(sum >> 11) & 3]);
    }
    cipher[get_global_id(0)] = v;
}
