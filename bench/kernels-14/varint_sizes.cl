// run: 1048576 auto u64[1048577] u8[1048576]%64 out:u8[1048576]
// small: 10486 auto u64[10487] u8[10486]%64 out:u8[10486]
// The bytes that each difference takes, seven bits at a time.
kernel void varint_sizes(global const long *values, global const uchar *scales, global uchar *sizes)
{
    size_t i = get_global_id(0);
    long difference = (long)((ulong)values[i + 1] - values[i]) >> scales[i];
    ulong folded = (ulong)difference << 1 ^ difference >> 63;
    uchar size = 1;
    while (folded >>= 7)
        size++;
    sizes[i] = size;
}
