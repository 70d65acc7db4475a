// run: 2000000 auto f32[2000000] out:u32[1] out:u32[2000000] f32=0.3
// small: 20000 auto f32[20000] out:u32[1] out:u32[20000] f32=0.3
// Takes a place in a queue for each value below the limit. Marks stand in for the values, whose order varies.
kernel void compact(global const float *values, global uint *count, global uint *queue, float limit)
{
    if (values[get_global_id(0)] < limit)
        queue[atomic_inc(count) % get_global_size(0)] = 1;
}
