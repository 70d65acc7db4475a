// run: 524288 auto u64[1048576]%1000000007 u64[1024]%1000000007 out:u64[1048576] u64=1000000007 u32=1024
// small: 5120 auto u64[10240]%1000000007 u64[1024]%1000000007 out:u64[10240] u64=1000000007 u32=1024
// One pass of a number-theoretic transform.
kernel void ntt_step(global const ulong *in, global const ulong *roots, global ulong *out, ulong modulus, uint span)
{
    uint id = get_global_id(0), k = id % span, i = id / span * 2 * span + k;
    ulong a = in[i], b = in[i + span] * roots[k] % modulus;
    out[i] = (a + b) % modulus;
    out[i + span] = (a + modulus - b) % modulus;
}
