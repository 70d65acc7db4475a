// run: 1048576 auto f32[1048576] f32[2048] out:f32[1048576] i32=512
// small: 10486 auto f32[10486] f32[2048] out:f32[10486] i32=512
// Evaluates a tabulated function from cubic pieces.
kernel void spline_table(global const float *x, global const float4 *pieces, global float *y, int count)
{
    size_t i = get_global_id(0);
    float scaled = x[i] * count;
    int piece = min((int)scaled, count - 1);
    float t = scaled - piece;
    float4 c = pieces[piece];
    y[i] = c.x + t * (c.y + t * (c.z + t * c.w));
}
