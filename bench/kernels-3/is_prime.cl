// run: 100000 auto out:u8[100000] u32=1000001
// small: 1000 auto out:u8[1000] u32=1000001
kernel void is_prime(global uchar *prime, uint first)
{
    uint n = first + 2 * get_global_id(0), d = 3;
    while (d * d <= n && n % d)
        d += 2;
    prime[get_global_id(0)] = d * d > n;
}
