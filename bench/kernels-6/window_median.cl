// run: 100000 auto f32[100016] out:f32[100000]
// small: 1000 auto f32[1016] out:f32[1000]
kernel void window_median(global const float *in, global float *out)
{
    float window[15];
    for (int i = 0; i < 15; i++)
        window[i] = in[get_global_id(0) + i];
    for (int i = 0; i <= 7; i++) {
        int least = i;
        for (int j = i + 1; j < 15; j++)
            if (window[j] < window[least])
                least = j;
        float swapped = window[i];
        window[i] = window[least];
        window[least] = swapped;
    }
    out[get_global_id(0)] = window[7];
}
