// run: 96x96x96 auto f32[884736] f32[2654208] out:f32[884736] i32=96 f32=0.1
// small: 21x21x21 auto f32[9261] f32[27783] out:f32[9261] i32=21 f32=0.1
#define AT(x, y, z) ((((z) + n) % n * n + ((y) + n) % n) * n + ((x) + n) % n)

// Carries a quantity along a flow in a periodic box.
kernel void upwind(global const float *q, global const float *flow, global float *next, int n, float dt)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), at = AT(x, y, z), cells = n * n * n;
    float u = flow[at] - 0.5f, v = flow[cells + at] - 0.5f, w = flow[2 * cells + at] - 0.5f, here = q[at];
    float dx = u > 0 ? here - q[AT(x - 1, y, z)] : q[AT(x + 1, y, z)] - here;
    float dy = v > 0 ? here - q[AT(x, y - 1, z)] : q[AT(x, y + 1, z)] - here;
    float dz = w > 0 ? here - q[AT(x, y, z - 1)] : q[AT(x, y, z + 1)] - here;
    next[at] = here - dt * (u * dx + v * dy + w * dz);
}
