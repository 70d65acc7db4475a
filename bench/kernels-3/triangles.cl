// run: 256x256 auto f32[2304] out:f32[65536] i32=256
// small: 26x26 auto f32[2304] out:f32[676] i32=256
kernel void triangles(global const float *corners, global float *depths, int count)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    float3 origin = (float3)(0.5f, 0.5f, -2), ray = normalize((float3)((float)x / side, (float)y / side, 0) - origin);
    float nearest = 100;
    for (int i = 0; i < count; i++) {
        float3 a = vload3(3 * i, corners);
        float3 ab = 0.3f * (vload3(3 * i + 1, corners) - a), ac = 0.3f * (vload3(3 * i + 2, corners) - a);
        float3 p = cross(ray, ac), s = origin - a;
        float determinant = dot(ab, p);
        if (fabs(determinant) < 1e-7f)
            continue;
        float u = dot(s, p) / determinant;
        if (u < 0 || u > 1)
            continue;
        float3 q = cross(s, ab);
        float v = dot(ray, q) / determinant, t = dot(ac, q) / determinant;
        if (v >= 0 && u + v <= 1 && t > 0)
            nearest = fmin(nearest, t);
    }
    depths[y * side + x] = nearest;
}
