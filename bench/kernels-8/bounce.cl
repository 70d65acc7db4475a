// run: 262144 auto f32[2359296] out:f32[2359296] f32=0.05
// small: 2621 auto f32[23589] out:f32[23589] f32=0.05
typedef struct {
    float place[3], speed[3], mass, age;
    int alive;
} particle;

kernel void bounce(global const particle *in, global particle *out, float dt)
{
    particle p = in[get_global_id(0)];
    if (p.alive) {
        p.speed[1] -= 9.8f * dt;
        for (int d = 0; d < 3; d++) {
            p.speed[d] *= 1 - dt / (1 + p.mass);
            p.place[d] += p.speed[d] * dt;
            if (p.place[d] < 0 || p.place[d] > 1) {
                p.place[d] = clamp(p.place[d], 0.0f, 1.0f);
                p.speed[d] *= -0.8f;
            }
        }
        p.age += dt;
        p.alive = p.age < 1;
    }
    out[get_global_id(0)] = p;
}
