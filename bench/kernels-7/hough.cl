// run: 640x360 auto u8[230400] f32[180] f32[180] out:i32[184320] i32=1024
// small: 64x36 auto u8[2304] f32[180] f32[180] out:i32[23040] i32=128
kernel void hough(global const uchar *edges, constant float *cosines, constant float *sines, global int *votes,
                  int distances)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (edges[y * get_global_size(0) + x] < 240)
        return;
    for (int angle = 0; angle < 180; angle++)
        atomic_inc(&votes[angle * distances + convert_int_rte(x * cosines[angle] + y * sines[angle])]);
}
