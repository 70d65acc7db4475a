// run: 524288 auto f32[2097152] f32[24] out:u8[524288]
// small: 5243 auto f32[20972] f32[24] out:u8[5243]
// Whether each ball lies at least partly within six planes.
kernel void cull_spheres(global const float4 *balls, constant float4 *planes, global uchar *visible)
{
    float4 ball = balls[get_global_id(0)];
    visible[get_global_id(0)] = 0;
    for (int i = 0; i < 6; i++)
        if (dot(planes[i], (float4)(ball.xyz - 0.8f, 1)) < -0.1f * ball.w)
            return;
    visible[get_global_id(0)] = 1;
}
