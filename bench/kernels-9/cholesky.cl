// run: 16384 auto f32[1048576] out:f32[1048576]
// small: 164 auto f32[10496] out:f32[10496]
#define N 8

// Each work-item factors a matrix of its own.
kernel void cholesky(global const float *matrices, global float *factors)
{
    global const float *a = matrices + get_global_id(0) * N * N;
    global float *l = factors + get_global_id(0) * N * N;
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) {
            float sum = a[i * N + j] + (i == j ? N : 0);
            for (int k = 0; k < j; k++)
                sum -= l[i * N + k] * l[j * N + k];
            l[i * N + j] = i == j ? sqrt(sum) : sum / l[j * N + j];
        }
}
