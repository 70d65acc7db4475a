// run: 1024x1024 16x16 f32[1048576] f32[1048576] out:f32[1048576] i32=1024 i32=1024 f32=0.1
// small: 96x112 16x16 f32[10752] f32[10752] out:f32[10752] i32=96 i32=112 f32=0.1
// A step of Gray-Scott reaction and diffusion on a torus.
#define AT(field, x, y) field[((y) + height) % height * width + ((x) + width) % width]
kernel void react(global const float *u, global const float *v, global float *next, int width, int height, float dt)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sides = AT(u, x - 1, y) + AT(u, x + 1, y) + AT(u, x, y - 1) + AT(u, x, y + 1);
    float corners = AT(u, x - 1, y - 1) + AT(u, x + 1, y - 1) + AT(u, x - 1, y + 1) + AT(u, x + 1, y + 1);
    float a = AT(u, x, y), b = AT(v, x, y);
    next[y * width + x] = a + dt * (0.2f * sides + 0.05f * corners - a - a * b * b + 0.055f * (1 - a));
}
