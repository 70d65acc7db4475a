// run: 2000000 auto u32[812501] out:u64[2000000] u32=13 u64=1000000
// small: 20000 auto u32[8126] out:u64[20000] u32=13 u64=1000000
// Numbers of any width, packed end to end, above a common base.
kernel void unpack_bits(global const uint *packed, global ulong *out, uint bits, ulong base)
{
    ulong first = get_global_id(0) * bits;
    ulong both = upsample(packed[first / 32 + 1], packed[first / 32]);
    out[get_global_id(0)] = base + (both >> first % 32 & ((1ul << bits) - 1));
}
