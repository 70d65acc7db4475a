// run: 32768 auto out:i32[32768] i32=10 i32=30 i32=1000
// small: 328 auto out:i32[328] i32=10 i32=30 i32=1000
// How long a gambler plays before he is broke or rich.
kernel void ruin(global int *lengths, int stake, int goal, int most)
{
    ulong state = get_global_id(0) * 0x9e3779b97f4a7c15UL + 1;
    int rounds = 0;
    while (stake > 0 && stake < goal && rounds < most) {
        state ^= state << 13, state ^= state >> 7, state ^= state << 17;
        stake += state % 100 < 49 ? 1 : -1;
        rounds++;
    }
    lengths[get_global_id(0)] = rounds;
}
