// run: 4096 auto i32[4194304]%1000 out:i32[4194304] i32=1024
// small: 128 auto i32[41984]%1000 out:i32[41984] i32=328
// Each work-item scans its own stretch of the array.
kernel void chunk_sums(global const int *in, global int *out, int chunk)
{
    int begin = get_global_id(0) * chunk, sum = 0;
    for (int i = begin; i < begin + chunk; i++) {
        sum += in[i];
        out[i] = sum;
    }
}
