// run: 8192 auto f32[262144] out:f32[262144]
// small: 82 auto f32[2624] out:f32[2624]
#define N 32

static void sift(float *heap, int at, int end)
{
    for (int child; (child = 2 * at + 1) < end; at = child) {
        if (child + 1 < end && heap[child + 1] > heap[child])
            child++;
        if (heap[at] >= heap[child])
            break;
        float moved = heap[at];
        heap[at] = heap[child];
        heap[child] = moved;
    }
}

kernel void heap_sort(global const float *in, global float *out)
{
    float heap[N];
    for (int i = 0; i < N; i++)
        heap[i] = in[get_global_id(0) * N + i];
    for (int i = N / 2 - 1; i >= 0; i--)
        sift(heap, i, N);
    for (int end = N - 1; end >= 0; end--) {
        out[get_global_id(0) * N + end] = heap[0];
        heap[0] = heap[end];
        sift(heap, 0, end);
    }
}
