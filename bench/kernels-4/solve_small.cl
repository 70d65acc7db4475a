// run: 32768 auto f32[1376256] out:f32[196608]
// small: 328 auto f32[13776] out:f32[1968]
#define N 6

// Gaussian elimination with pivoting, one system for each work-item.
kernel void solve_small(global const float *systems, global float *answers)
{
    size_t id = get_global_id(0);
    float m[N][N + 1];
    for (int r = 0; r < N; r++)
        for (int c = 0; c <= N; c++)
            m[r][c] = systems[(id * N + r) * (N + 1) + c] + 4 * (c == (r + id) % N);
    for (int p = 0; p < N; p++) {
        int best = p;
        for (int r = p + 1; r < N; r++)
            if (fabs(m[r][p]) > fabs(m[best][p]))
                best = r;
        for (int c = p; c <= N; c++) {
            float kept = m[p][c];
            m[p][c] = m[best][c];
            m[best][c] = kept;
        }
        for (int r = 0; r < N; r++) {
            float factor = r == p ? 0 : m[r][p] / m[p][p];
            for (int c = p; c <= N; c++)
                m[r][c] -= factor * m[p][c];
        }
    }
    for (int r = 0; r < N; r++)
        answers[id * N + r] = m[r][N] / m[r][r];
}
