/* buffers.c: aligned host memory, on huge pages where it is large enough. */
#include "cpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT 128u /* Of a double16. */
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define COPY_TASK_BYTES ((size_t)64 << 10)
/* Huge pages would put the same element of every buffer in one cache set, so each starts a little further in. */
#define STAGGER_BYTES (4096u + 512u)
#define STAGGER_STEPS 8u

typedef struct copy_job {
    char *to;
    const char *from;
    size_t bytes;
} copy_job;

static void copy_tasks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const copy_job *job = context;
    const size_t start = begin * COPY_TASK_BYTES, stop = end * COPY_TASK_BYTES;
    memcpy(job->to + start, job->from + start, (stop < job->bytes ? stop : job->bytes) - start);
}

static krt_status copy(void *to, const void *from, size_t bytes)
{
    static pool_cost cost;
    copy_job job = {to, from, bytes};
    pool_run(&(pool_job){copy_tasks, &job, (uint32_t)((bytes - 1) / COPY_TASK_BYTES + 1), bytes, &cost, 0});
    return KRT_OK;
}

static void map_huge_pages(cpu_buffer *buffer, size_t bytes)
{
    static _Atomic unsigned serial;
    const size_t stagger = serial++ % STAGGER_STEPS * STAGGER_BYTES;
    buffer->mapping_bytes = HUGE_PAGE_BYTES + stagger + bytes;
    char *mapping = mmap(NULL, buffer->mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return;
    char *start = mapping + (cpu_round_up((uintptr_t)mapping, HUGE_PAGE_BYTES) - (uintptr_t)mapping);
    madvise(start, stagger + bytes, MADV_HUGEPAGE);
    buffer->mapping = mapping;
    buffer->data = start + stagger;
}

krt_status cpu_create_buffer(void *device, size_t bytes, const void *initial, void **buffer)
{
    (void)device;
    cpu_buffer *created = calloc(1, sizeof *created);
    if (!created)
        return cpu_out_of_memory("a buffer");
    if (bytes >= HUGE_PAGE_BYTES)
        map_huge_pages(created, bytes);
    else
        created->data = aligned_alloc(ALIGNMENT, cpu_round_up(bytes, ALIGNMENT));
    if (!created->data) {
        free(created);
        return cpu.host->fail(KRT_ERROR_OUT_OF_MEMORY,
                              "out of memory for a buffer of %zu bytes; release other buffers, or use a smaller one",
                              bytes);
    }
    if (initial)
        copy(created->data, initial, bytes);
    else if (!created->mapping)
        memset(created->data, 0, bytes);
    *buffer = created;
    return KRT_OK;
}

void cpu_release_buffer(void *device, void *buffer)
{
    (void)device;
    cpu_buffer *released = buffer;
    if (released->mapping)
        munmap(released->mapping, released->mapping_bytes);
    else
        free(released->data);
    free(released);
}

static char *address(const cpu_buffer *buffer, size_t offset)
{
    return buffer->data + offset;
}

krt_status cpu_read(void *device, void *buffer, size_t offset, size_t bytes, void *to, krt_completion *done)
{
    (void)device, (void)done;
    return copy(to, address(buffer, offset), bytes);
}

krt_status cpu_write(void *device, void *buffer, size_t offset, size_t bytes, const void *from, krt_completion *done)
{
    (void)device, (void)done;
    return copy(address(buffer, offset), from, bytes);
}

krt_status cpu_copy(void *device, void *to, size_t to_offset, size_t bytes, void *from, size_t from_offset,
                    krt_completion *done)
{
    return cpu_write(device, to, to_offset, bytes, address(from, from_offset), done);
}
