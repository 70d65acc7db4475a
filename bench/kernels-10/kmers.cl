// run: 1000000 auto u8[1000032]%4 out:u64[1000000] i32=21
// small: 10000 auto u8[10032]%4 out:u64[10000] i32=21
// Packs each stretch of DNA and its reverse complement, and keeps the lesser.
kernel void kmers(global const uchar *bases, global ulong *codes, int k)
{
    size_t at = get_global_id(0);
    ulong forward = 0, backward = 0;
    for (int i = 0; i < k; i++) {
        ulong base = bases[at + i];
        forward = forward << 2 | base;
        backward |= (3 - base) << 2 * i;
    }
    codes[at] = min(forward, backward);
}
