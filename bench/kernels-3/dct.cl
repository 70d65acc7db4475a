// run: 1024x1024 8x8 f32[1048576] f32[64] out:f32[1048576]
// small: 104x104 8x8 f32[10816] f32[64] out:f32[10816]
kernel void dct(global const float *in, constant float *basis, global float *out)
{
    local float block[64], half_done[64];
    uint i = get_local_id(0), j = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    block[8 * j + i] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += basis[8 * j + k] * block[8 * k + i];
    half_done[8 * j + i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint k = 0; k < 8; k++)
        sum += half_done[8 * j + k] * basis[8 * i + k];
    out[at] = sum;
}
