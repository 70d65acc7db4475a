// partners: 1 axes, global 512 1 1, local 128 1 1, offset 3 0 0
// Partners at id ^ distance, and pairs found with a mask that the launch decides.
kernel void partners(PARAMETERS)
{
    POSITION;
    GROUP;
    local uint keys[256];
    keys[me] = ints[item];
    keys[me + 128] = ints[get_global_id(0) ^ (width / 20)];
    for (int gap = 1; gap < width / 4; gap += gap / 2 + 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint mine = keys[me], theirs = (me ^ gap) > me ? keys[me ^ gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((me ^ gap) > me && mine > theirs) {
            keys[me] = theirs;
            keys[me ^ gap] = mine;
        }
    }
    for (int span = 1; span <= width / 4; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int at = 2 * me - (me & (span - 1));
        keys[at] += keys[at + span] + ints[(me & -span) + (item & (3 * span - 1))];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    results[item] = keys[me] * 3 + keys[me + 128];
}
