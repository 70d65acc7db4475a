// run: 8192 auto f32[1024] f32[8192] f32[8192] f32[8192] out:f32[8192] out:f32[8192] i32=256
// small: 82 auto f32[1024] f32[82] f32[82] f32[82] out:f32[82] out:f32[82] i32=256
typedef struct {
    float x, y, z, strength;
} sample;

kernel void fourier_sum(constant sample *samples, global const float *xs, global const float *ys,
                        global const float *zs, global float *real, global float *imaginary, int count)
{
    int id = get_global_id(0);
    float x = xs[id], y = ys[id], z = zs[id], re = 0, im = 0;
    for (int k = 0; k < count; k++) {
        float angle = 2 * M_PI_F * (samples[k].x * x + samples[k].y * y + samples[k].z * z);
        re += samples[k].strength * cos(angle);
        im += samples[k].strength * sin(angle);
    }
    real[id] = re;
    imaginary[id] = im;
}
