// run: 32768 auto f32[1015808] out:f32[32768]
// small: 328 auto f32[10168] out:f32[328]
#define COUNT 31

// The median of each row, by half of a selection sort.
kernel void select_median(global const float *rows, global float *medians)
{
    float v[COUNT];
    for (int i = 0; i < COUNT; i++)
        v[i] = rows[get_global_id(0) * COUNT + i];
    for (int i = 0; i <= COUNT / 2; i++) {
        int least = i;
        for (int j = i + 1; j < COUNT; j++)
            if (v[j] < v[least])
                least = j;
        float held = v[i];
        v[i] = v[least];
        v[least] = held;
    }
    medians[get_global_id(0)] = v[COUNT / 2];
}
