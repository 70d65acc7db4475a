// run: 8192 auto u8[4194304]%26 u8[2048]%64 out:u32[8192] i32=512
// small: 82 auto u8[41984]%26 u8[2048]%64 out:u32[82] i32=512
// Runs a state machine over each line of text, and counts its visits to the last states.
kernel void automaton(global const uchar *text, constant uchar *moves, global uint *matches, int length)
{
    global const uchar *line = text + get_global_id(0) * length;
    uint state = 0, count = 0;
    for (int i = 0; i < length; i++) {
        state = moves[state * 32 + line[i]];
        count += state >= 60;
    }
    matches[get_global_id(0)] = count;
}
