/* copy.c: copies to and from pinned memory as fast as the bus moves it, which takes several threads. */
#include "backends/opencl/host/host.h"
#include "pool.h"
#include "support/quota.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    MAX_THREADS = 12,
    TASK_BYTES = 16 << 10,
    LINE_BYTES = 64,
    PREFETCH_BYTES = 4096,
    INLINE_BYTES = 32 << 10, /* A driver copies so little into its commands, and wants it in the cache. */
};

typedef struct copy {
    char *to;
    const char *from;
    size_t bytes;
    void (*move)(char *to, const char *from, size_t bytes);
} copy;

static unsigned processors;
static bool has_pool;

static void start(void)
{
    cpu_set_t allowed;
    processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : MAX_THREADS;
    unsigned quota = 0;
    if (krt_find_cpu_quota(&quota) && quota < processors)
        processors = quota;
    processors /= ocl_host->node_processes();
    if (ocl_host->settings->threads)
        processors = ocl_host->settings->threads;
    processors += !processors;
    has_pool = pool_init(&(pool_settings){.threads = processors < MAX_THREADS ? processors : MAX_THREADS}) == 0;
}

unsigned ocl_processors(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return processors;
}

static void move_plainly(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

/* The bus reads lines that are dirty in a core's cache at half its speed. `to` starts a line. */
static void move_past_caches(char *to, const char *from, size_t bytes)
{
    size_t done = 0;
#ifdef __x86_64__
    for (; done + LINE_BYTES <= bytes; done += LINE_BYTES) {
        _mm_prefetch((const char *)((uintptr_t)from + done + PREFETCH_BYTES), _MM_HINT_T1);
        for (size_t i = done; i < done + LINE_BYTES; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    }
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

static void run_tasks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const copy *whole = context;
    const size_t first = (size_t)begin * TASK_BYTES;
    const size_t last = (size_t)end * TASK_BYTES < whole->bytes ? (size_t)end * TASK_BYTES : whole->bytes;
    whole->move(whole->to + first, whole->from + first, last - first);
}

static void share_out(copy whole, pool_cost *cost)
{
    if (whole.bytes > 2 * TASK_BYTES && ocl_processors() > 1 && has_pool)
        pool_run(&(pool_job){run_tasks, &whole, (uint32_t)((whole.bytes - 1) / TASK_BYTES + 1), whole.bytes, cost, 0});
    else
        whole.move(whole.to, whole.from, whole.bytes);
}

void ocl_copy_to_pinned(void *pinned, const void *from, size_t bytes)
{
    static pool_cost cost;
    const bool streams = bytes > INLINE_BYTES && (uintptr_t)pinned % LINE_BYTES == 0;
    share_out((copy){pinned, from, bytes, streams ? move_past_caches : move_plainly}, &cost);
}

void ocl_copy_from_pinned(void *to, const void *pinned, size_t bytes)
{
    static pool_cost cost;
    share_out((copy){to, pinned, bytes, move_plainly}, &cost);
}
