// run: 262144 auto f32[1048576] f32[16] f32[32] out:f32[1048576] i32=4
// small: 2621 auto f32[10484] f32[16] f32[32] out:f32[10484] i32=4
// Vertices are transformed, then lit by point lights with a highlight.
kernel void light_vertices(global const float4 *vertices, constant float4 *matrix, constant float4 *lights,
                           global float4 *colours, int count)
{
    float4 v = (float4)(vertices[get_global_id(0)].xyz, 1);
    float4 p = (float4)(dot(matrix[0], v), dot(matrix[1], v), dot(matrix[2], v), 0);
    float4 normal = normalize(p), colour = 0.1f;
    for (int i = 0; i < count; i++) {
        float4 to = lights[2 * i] * 8 - p;
        float reach = length(to);
        to /= reach;
        float shine = pow(max(dot(normal, normalize(to + (float4)(0, 0, 1, 0))), 0.0f), 16.0f);
        colour += lights[2 * i + 1] * (max(dot(normal, to), 0.0f) + shine) / (1 + 0.1f * reach);
    }
    colours[get_global_id(0)] = clamp(colour, 0.0f, 1.0f);
}
