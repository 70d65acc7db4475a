// run: 262144 auto u64[262144] out:u8[5242880]
// small: 2621 auto u64[2621] out:u8[52420]
// Each number as 20 characters, with spaces in front.
kernel void decimal(global const ulong *numbers, global char *text)
{
    ulong n = numbers[get_global_id(0)];
    global char *own = text + get_global_id(0) * 20;
    int at = 20;
    do {
        own[--at] = '0' + n % 10;
        n /= 10;
    } while (n);
    while (at)
        own[--at] = ' ';
}
