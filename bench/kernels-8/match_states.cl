// run: 16384 auto u8[4194304] u16[16384]%64 out:u32[16384] u32=256
// small: 164 auto u8[41984] u16[16384]%64 out:u32[164] u32=256
// A finite automaton of 64 states over each record.
kernel void match_states(global const uchar *text, global const ushort *next, global uint *matches, uint length)
{
    uint state = 0, found = 0;
    for (uint i = 0; i < length; i++) {
        state = next[state * 256 + text[get_global_id(0) * length + i]];
        if (state >= 60)
            found++;
    }
    matches[get_global_id(0)] = found;
}
