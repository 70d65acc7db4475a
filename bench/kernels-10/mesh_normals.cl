// run: 262144 auto f32[262144] u32[786432]%65536 out:f32[1048576]
// small: 2620 auto f32[2620] u32[7860]%655 out:f32[10480]
// The normal of each triangle, with its area in w.
kernel void mesh_normals(global const float4 *vertices, global const uint *indices, global float4 *normals)
{
    uint3 corner = vload3(get_global_id(0), indices);
    float4 a = vertices[corner.x], across = cross(vertices[corner.y] - a, vertices[corner.z] - a);
    float size = length(across);
    normals[get_global_id(0)] = (float4)(across.xyz / (size + 1e-3f), size / 2);
}
