// run: 131072 auto f32[2097152] f32[2097152] out:f32[2097152] f32=0.3
// small: 1310 auto f32[20960] f32[20960] out:f32[20960] f32=0.3
kernel void wide_vectors(global const float16 *a, global const float16 *b, global float16 *out, float weight)
{
    size_t i = get_global_id(0);
    out[i] = mad(a[i], b[i], weight) * a[i];
}
