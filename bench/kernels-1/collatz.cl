// run: 200000 auto out:i32[200000]
// small: 2000 auto out:i32[2000]
kernel void collatz(global int *lengths)
{
    ulong n = get_global_id(0) + 1000000007ul;
    int steps = 0;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    lengths[get_global_id(0)] = steps;
}
