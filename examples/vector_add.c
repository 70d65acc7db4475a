/* vector_add.c: the least that a program needs. A kernel in a string, run on plain arrays. */
#include "example.h"

enum {
    N = 1000000
};

static const char source[] = "kernel void add(global const float *a, global const float *b, global float *sum) {"
                             "    size_t i = get_global_id(0);"
                             "    sum[i] = a[i] + b[i];"
                             "}";

int main(void)
{
    static float a[N], b[N], sum[N];
    for (int i = 0; i < N; i++) {
        a[i] = random_float();
        b[i] = random_float();
    }

    krt_kernel *add;
    check(krt_kernel_create(NULL, source, "add", &add));
    check(krt_run(add, krt_range1(N), krt_array(a, N), krt_array(b, N), krt_out(sum, N)));
    krt_kernel_release(add);

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += sum[i] != a[i] + b[i];
    return verdict("the number of wrong sums", wrong, 0);
}
