// run: 65536 64 f32[131072] out:f32[131072]
// small: 640 64 f32[1280] out:f32[1280]
kernel void odd_even(global const float *in, global float *out)
{
    local float keys[128];
    int me = get_local_id(0), start = get_group_id(0) * 128;
    keys[me] = in[start + me];
    keys[me + 64] = in[start + me + 64];
    for (int phase = 0; phase < 128; phase++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = 2 * me + (phase & 1);
        if (i + 1 < 128 && keys[i] > keys[i + 1]) {
            float larger = keys[i];
            keys[i] = keys[i + 1];
            keys[i + 1] = larger;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[start + me] = keys[me];
    out[start + me + 64] = keys[me + 64];
}
