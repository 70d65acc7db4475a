// run: 16384 auto u8[524288]%8 u8[524288] out:u8[4194304]
// small: 164 auto u8[5248]%8 u8[5248] out:u8[41984]
// Each work-item decodes 32 runs into its own 256 bytes.
kernel void expand_runs(global const uchar *lengths, global const uchar *values, global uchar *out)
{
    size_t id = get_global_id(0), at = id * 256;
    for (size_t run = id * 32; run < id * 32 + 32; run++)
        for (int i = 0; i <= lengths[run]; i++)
            out[at++] = values[run];
}
