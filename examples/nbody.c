/* nbody.c: a cloud of stars collapses. A pass of several steps, on host arrays that are copied once; and a profile. */
#include "example.h"

#include <math.h>

enum {
    BODIES = 1024,
    PASSES = 50
};

typedef struct vector {
    float x, y, z, w;
} vector;

static const double softening = 0.01, dt = 0.01;
static vector position[BODIES], velocity[BODIES];

static double square(double x, double y, double z)
{
    return x * x + y * y + z * z;
}

static double kinetic_energy(void)
{
    double sum = 0;
    for (int i = 0; i < BODIES; i++)
        sum += position[i].w * square(velocity[i].x, velocity[i].y, velocity[i].z) / 2;
    return sum;
}

static double potential_energy(void)
{
    double sum = 0;
    for (const vector *a = position; a < position + BODIES; a++)
        for (const vector *b = position; b < a; b++)
            sum -= a->w * b->w / sqrt(square(a->x - b->x, a->y - b->y, a->z - b->z) + softening);
    return sum;
}

int main(void)
{
    for (int i = 0; i < BODIES; i++) {
        position[i].x = random_float();
        position[i].y = random_float();
        position[i].z = random_float();
        position[i].w = 1.0f / BODIES;
    }
    const double before = potential_energy();

    krt_kernel *kick = load_kernel("nbody.cl", "kick"), *drift = load_kernel("nbody.cl", "drift");
    const krt_range all = krt_range1(BODIES);
    const krt_arg x = krt_array(position, BODIES), v = krt_array(velocity, BODIES);
    const krt_step leapfrog[] = {
        {drift, all, krt_args(x, v, krt_val(dt / 2))},
        {kick, all, krt_args(x, v, krt_val(softening), krt_val(dt))},
        {drift, all, krt_args(x, v, krt_val(dt / 2))},
    };
    krt_set_profiling(true);
    check(krt_repeat_steps(&(krt_passes){.count = PASSES}, leapfrog, 3));
    const krt_profile kicks = krt_kernel_profile(kick, NULL);
    printf("%.2f billion interactions a second\n", (double)kicks.runs * BODIES * BODIES / (double)kicks.run_ns);
    krt_kernel_release(kick);
    krt_kernel_release(drift);

    /* What the stars gained by falling, they lost in height. */
    return verdict("the share of energy unaccounted for", fabs((before - potential_energy()) / kinetic_energy() - 1),
                   0.01);
}
