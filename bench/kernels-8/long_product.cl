// run: 131072 auto u64[524288] u64[524288] out:u64[1048576]
// small: 1310 auto u64[5240] u64[5240] out:u64[10480]
// 256 bits times 256 bits.
kernel void long_product(global const ulong *a, global const ulong *b, global ulong *out)
{
    size_t id = get_global_id(0);
    ulong product[8] = {0};
    for (int i = 0; i < 4; i++) {
        ulong carry = 0;
        for (int j = 0; j < 4; j++) {
            ulong low = a[id * 4 + i] * b[id * 4 + j], high = mul_hi(a[id * 4 + i], b[id * 4 + j]);
            low += carry;
            high += low < carry;
            product[i + j] += low;
            carry = high + (product[i + j] < low);
        }
        product[i + 4] = carry;
    }
    for (int i = 0; i < 8; i++)
        out[id * 8 + i] = product[i];
}
