// run: 2000x1500 auto f32[3000000] out:f32[3000000] i32=2000 i32=1500
// small: 200x150 auto f32[30000] out:f32[30000] i32=200 i32=150
kernel void flip(global const float *in, global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x * height + y] = in[y * width + x];
}
