// run: 16384 auto u8[1048576]%8 out:i32[16384] i32=64
// small: 164 auto u8[10496]%8 out:i32[164] i32=64
kernel void interpreter(global const uchar *programs, global uint *results, int length)
{
    uint a = get_global_id(0), b = 7;
    for (int pc = 0; pc < length; pc++)
        switch (programs[get_global_id(0) * length + pc]) {
        case 0: a += b; break;
        case 1: a *= b | 1; break;
        case 2: b ^= a >> 3; break;
        case 3: a = a / (b % 13 + 1); break;
        case 4: if (a & 1) pc++; break;
        case 5: b = popcount(a) + clz(b); break;
        case 6: for (int i = 0; i < (b & 3); i++) a = a * 5 + 1; break;
        default: a = rotate(a, b);
        }
    results[get_global_id(0)] = a >> 8;
}
