// roots: 1 axes, global 256 1 1, local 0 0 0, offset 0 0 0
// Roots that are only compared with a constant, of numbers a few steps from its square and of those that have none.
#define NEAR(square, i) (x < 250 ? as_float(as_int(square) + x % 11 - 5 + i) : odd[x % 6] * (i + 1))
constant float odd[] = {-0.0f, -1, 0.0f / 0.0f, INFINITY, 0, 1e-40f};

kernel void roots(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    FOLD(sqrt(NEAR(4.0f, 0)) > 2);
    FOLD(sqrt(NEAR(4.0f, 1)) >= 2);
    FOLD(sqrt(NEAR(0.49f, 0)) < 0.7f);
    FOLD(sqrt(NEAR(0.49f, 1)) <= 0.7f);
    FOLD(!(sqrt(NEAR(1.21f, 0)) > 1.1f) + 2 * !(sqrt(NEAR(1.21f, 1)) <= 1.1f));
    FOLD(sqrt(as_double(as_long(9.0) + x - 100)) < 3);
    FOLD(distance((float2)(NEAR(3.0f, 0), 4), (float2)0) <= 5);
    FOLD(distance((float2)(x * 1e30f, 1e-30f), (float2)0) > 1e9f);
    results[item] = hash;
}
