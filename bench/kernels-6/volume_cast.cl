// run: 256x256 auto u8[2097152] f32[1024] out:f32[262144] i32=128
// small: 26x26 auto u8[2097152] f32[1024] out:f32[2704] i32=128
kernel void volume_cast(global const uchar *voxels, constant float4 *palette, global float4 *image, int side)
{
    float2 uv = (float2)(get_global_id(0), get_global_id(1)) / get_global_size(0);
    float3 p = (float3)(uv * (side - 1), 0), direction = normalize((float3)(0.5f - uv, 1));
    float4 sum = 0;
    while (all(p >= 0) && all(p < side) && sum.w < 0.95f) {
        int3 cell = convert_int3(p);
        float4 color = palette[voxels[(cell.z * side + cell.y) * side + cell.x]];
        color.w *= 0.1f;
        sum += (1 - sum.w) * (float4)(color.xyz * color.w, color.w);
        p += direction;
    }
    image[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
