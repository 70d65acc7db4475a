// run: 8192 auto u8[131072] out:u32[8192]
// small: 82 auto u8[1312] out:u32[82]
// The set-up of RC4 and its first four bytes, for each key.
kernel void key_schedule(global const uchar *keys, global uint *out)
{
    uchar box[256], j = 0;
    for (int i = 0; i < 256; i++)
        box[i] = i;
    for (int i = 0; i < 256; i++) {
        uchar held = box[i];
        j += held + keys[get_global_id(0) * 16 + i % 16];
        box[i] = box[j];
        box[j] = held;
    }
    uint stream = 0;
    j = 0;
    for (int i = 1; i <= 4; i++) {
        uchar held = box[i];
        j += held;
        box[i] = box[j];
        box[j] = held;
        stream = stream << 8 | box[(uchar)(box[i] + held)];
    }
    out[get_global_id(0)] = stream;
}
