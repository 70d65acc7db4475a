// run: 65536 auto u64[65536] u64[65536] out:u64[65536]
// small: 656 auto u64[656] u64[656] out:u64[656]
kernel void common_divisors(global const ulong *first, global const ulong *second, global ulong *divisors)
{
    ulong a = first[get_global_id(0)], b = second[get_global_id(0)];
    while (b) {
        ulong rest = a % b;
        a = b;
        b = rest;
    }
    divisors[get_global_id(0)] = a;
}
