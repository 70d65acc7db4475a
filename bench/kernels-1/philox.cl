// run: 1048576 auto out:f32[4194304] u32=2027
// small: 10485 auto out:f32[41940] u32=2027
kernel void philox(global float4 *out, uint seed)
{
    uint4 counter = (uint4)(get_global_id(0), 0, 0, 0);
    uint2 key = (uint2)(seed, 0xdecafbad);
    for (int round = 0; round < 10; round++) {
        uint high0 = mul_hi(0xD2511F53u, counter.x), high1 = mul_hi(0xCD9E8D57u, counter.z);
        counter = (uint4)(high1 ^ counter.y ^ key.x, 0xCD9E8D57u * counter.z, high0 ^ counter.w ^ key.y,
                          0xD2511F53u * counter.x);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    out[get_global_id(0)] = convert_float4(counter >> 8) * 0x1p-24f;
}
