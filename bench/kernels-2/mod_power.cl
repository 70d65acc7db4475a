// run: 100000 auto u32[100000] u32[100000] out:u32[100000] u32=4294967291
// small: 1000 auto u32[1000] u32[1000] out:u32[1000] u32=4294967291
kernel void mod_power(global const uint *bases, global const uint *exponents, global uint *out, uint modulus)
{
    int i = get_global_id(0);
    ulong base = bases[i] % modulus, result = 1;
    for (uint e = exponents[i]; e; e >>= 1) {
        if (e & 1)
            result = result * base % modulus;
        base = base * base % modulus;
    }
    out[i] = result;
}
