/*
 * transfer.c: moves host data through pinned memory, which a GPU reads and writes several times as fast as any other.
 *
 * A stage is a ring of pinned memory that belongs to one call at a time. Data crosses it in pieces, so that the host
 * copies one while the bus moves another. Small arrays are one piece each, and share the call's only wait.
 */
#include "backends/opencl/host/work.h"

#include <stdlib.h>

enum {
    SMALLEST_RING = 2 << 20,
    LARGEST_RING = 32 << 20,
    RING_GROWTH = 4,
    PAYBACK = 4,                              /* Pinning a byte costs about what it saves in this many transfers. */
    CALL_WORTH = SMALLEST_RING * PAYBACK / 2, /* A second call is taken as a sign of many. */
    SMALLEST_PIECE = 256 << 10,
    LARGEST_PIECE = 4 << 20,
    PIECES_PER_RING = 4,
    MAX_PIECES = 64,
    PIECE_ALIGNMENT = 256,
};

typedef struct piece {
    uint64_t start; /* Counts on past the ring's end. */
    size_t bytes;
    void *destination; /* NULL for an upload. */
    cl_event event;    /* NULL if only the end of all commands will do. */
    size_t events_before;
    cl_mem target; /* Of an upload that is not enqueued yet. */
    size_t target_offset;
} piece;

struct ocl_stage {
    ocl_stage *next;
    cl_mem handle;
    char *ring;
    size_t capacity;
    uint64_t credit; /* Bytes that a larger ring would have moved faster. */
    uint64_t head;
    size_t upload_piece; /* Grows, so that the bus starts early. */
    bool wraps;          /* This call moves more than the ring holds. */
    size_t pieces_made, pieces_done;
    piece pieces[MAX_PIECES];
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* ---- Stages ---- */

static ocl_stage *take_stage(ocl_device *device)
{
    pthread_mutex_lock(&device->lock);
    ocl_stage *stage = device->idle_stages;
    if (stage)
        device->idle_stages = stage->next;
    else if (device->stage_count < OCL_MAX_STAGES && (stage = calloc(1, sizeof *stage)))
        device->stage_count++;
    pthread_mutex_unlock(&device->lock);
    return stage;
}

void ocl_return_stage(ocl_work *work)
{
    ocl_device *device = work->device;
    pthread_mutex_lock(&device->lock);
    /* The largest first, so that a lone caller keeps to one. */
    ocl_stage **link = &device->idle_stages;
    while (*link && (*link)->capacity > work->stage->capacity)
        link = &(*link)->next;
    work->stage->next = *link;
    *link = work->stage;
    pthread_mutex_unlock(&device->lock);
    work->stage = NULL;
}

/* A failure costs only speed, and is not tried again until the credit has built up again. */
static void pin(ocl_work *work, ocl_stage *stage, size_t capacity)
{
    cl_command_queue queue = work->queue->handle;
    cl_int code = CL_SUCCESS;
    stage->credit = 0;
    cl_mem handle = cl.clCreateBuffer(work->device->context, CL_MEM_ALLOC_HOST_PTR, capacity, NULL, &code);
    if (code)
        return;
    char *ring =
        cl.clEnqueueMapBuffer(queue, handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, capacity, 0, NULL, NULL, &code);
    if (code || !ring) {
        ocl_release_memory(handle);
        return;
    }
    if (stage->handle) {
        cl.clEnqueueUnmapMemObject(queue, stage->handle, stage->ring, 0, NULL, NULL);
        ocl_release_memory(stage->handle);
    }
    stage->handle = handle;
    stage->ring = ring;
    stage->capacity = capacity;
}

static void grow_if_it_pays(ocl_work *work, ocl_stage *stage, size_t bytes)
{
    if (bytes <= stage->capacity / 2 || stage->capacity == LARGEST_RING)
        return;
    stage->credit += !stage->capacity && bytes < CALL_WORTH ? CALL_WORTH : bytes;
    size_t capacity = 0;
    for (size_t size = SMALLEST_RING; size <= LARGEST_RING && size * PAYBACK <= stage->credit && capacity / 2 < bytes;
         size *= RING_GROWTH)
        capacity = size;
    if (capacity > stage->capacity)
        pin(work, stage, capacity);
}

void ocl_work_expect(ocl_work *work, size_t upload_bytes, size_t download_bytes)
{
    const size_t bytes = upload_bytes + download_bytes;
    if (!bytes || work->code || work->device->facts->info.host_memory)
        return;
    ocl_stage *stage = work->stage = work->stage ? work->stage : take_stage(work->device);
    if (!stage)
        return;
    grow_if_it_pays(work, stage, bytes);
    stage->upload_piece = SMALLEST_PIECE;
    stage->wraps = bytes > stage->capacity;
    /* Otherwise it goes on round the ring, to lines that have left the cores' caches. */
    if (bytes < SMALLEST_PIECE ||
        (!stage->wraps && stage->head % stage->capacity + bytes + MAX_PIECES * PIECE_ALIGNMENT > stage->capacity))
        stage->head = 0;
    work->download_bytes = download_bytes;
    if (!stage->capacity)
        ocl_return_stage(work);
}

/* ---- Pieces ---- */

static void complete_oldest(ocl_work *work)
{
    ocl_stage *stage = work->stage;
    if (work->holds_uploads)
        ocl_work_send_uploads(work);
    const piece *oldest = &stage->pieces[stage->pieces_done++ % MAX_PIECES];
    if (oldest->event)
        ocl_work_await(work, oldest->event, oldest->events_before);
    else
        ocl_work_finish(work);
    if (oldest->destination && !work->code) {
        work->wrote_host = true;
        ocl_copy_from_pinned(oldest->destination, stage->ring + oldest->start % stage->capacity, oldest->bytes);
    }
}

void ocl_drain_stage(ocl_work *work)
{
    ocl_stage *stage = work->stage;
    while (stage->pieces_done < stage->pieces_made) {
        const piece *oldest = &stage->pieces[stage->pieces_done % MAX_PIECES];
        if (!oldest->destination && !oldest->event)
            stage->pieces_done++; /* No room is wanted, and the caller waits for all. */
        else
            complete_oldest(work);
    }
}

static piece *add_piece(ocl_work *work, size_t bytes, void *destination)
{
    ocl_stage *stage = work->stage;
    const size_t to_end = stage->capacity - stage->head % stage->capacity;
    const uint64_t start = stage->head + (bytes > to_end ? to_end : 0);
    while (stage->pieces_done < stage->pieces_made &&
           (stage->pieces_made - stage->pieces_done == MAX_PIECES ||
            start + bytes - stage->pieces[stage->pieces_done % MAX_PIECES].start > stage->capacity))
        complete_oldest(work);
    if (work->code)
        return NULL;
    stage->head = start + (bytes + PIECE_ALIGNMENT - 1) / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
    piece *added = &stage->pieces[stage->pieces_made++ % MAX_PIECES];
    *added = (piece){start, bytes, destination, NULL, work->events_made, NULL, 0};
    work->in_flight = true;
    return added;
}

static char *place_of(const ocl_stage *stage, const piece *part)
{
    return stage->ring + part->start % stage->capacity;
}

/* Leaves no sliver for the end. */
static size_t piece_bytes(const ocl_stage *stage, size_t wanted, size_t left)
{
    const size_t most = smaller(LARGEST_PIECE, stage->capacity / PIECES_PER_RING);
    const size_t bytes = wanted < SMALLEST_PIECE ? SMALLEST_PIECE : smaller(wanted, most);
    return left < bytes + SMALLEST_PIECE / 2 ? left : bytes / PIECE_ALIGNMENT * PIECE_ALIGNMENT;
}

/* Some drivers hold commands back until they are flushed. */
static void submitted(ocl_work *work, const piece *part, cl_int code)
{
    ocl_work_note(work, code || part->bytes < SMALLEST_PIECE ? code : cl.clFlush(work->queue->handle));
}

static void send_upload(ocl_work *work, piece *part)
{
    cl_event *event = work->stage->wraps ? &part->event : ocl_work_next_event(work);
    submitted(work, part,
              cl.clEnqueueWriteBuffer(work->queue->handle, part->target, CL_FALSE, part->target_offset, part->bytes,
                                      place_of(work->stage, part), 0, NULL, event));
    part->target = NULL;
}

void ocl_work_send_uploads(ocl_work *work)
{
    ocl_stage *stage = work->stage;
    work->holds_uploads = false;
    for (size_t i = stage ? stage->pieces_done : 0; stage && i < stage->pieces_made && !work->code; i++)
        if (stage->pieces[i % MAX_PIECES].target)
            send_upload(work, &stage->pieces[i % MAX_PIECES]);
}

void ocl_work_upload(ocl_work *work, cl_mem to, size_t offset, size_t bytes, const void *from)
{
    cl_command_queue queue = work->queue->handle;
    ocl_stage *stage = work->stage;
    if (!stage && !work->code)
        ocl_work_note(work, cl.clEnqueueWriteBuffer(queue, to, CL_FALSE, offset, bytes, from, 0, NULL,
                                                    ocl_work_next_event(work)));
    for (size_t done = 0; stage && done < bytes;) {
        piece *part = add_piece(work, piece_bytes(stage, stage->upload_piece, bytes - done), NULL);
        if (!part)
            return;
        ocl_copy_to_pinned(place_of(stage, part), (const char *)from + done, part->bytes);
        part->target = to;
        part->target_offset = offset + done;
        if (!work->holds_uploads)
            send_upload(work, part);
        done += part->bytes;
        stage->upload_piece += part->bytes;
    }
}

static void download_directly(ocl_work *work, cl_mem from, size_t offset, size_t bytes, void *to)
{
    if (!work->wrote_host)
        ocl_work_finish(work);
    if (work->code)
        return;
    work->wrote_host = true;
    ocl_work_note(work, cl.clEnqueueReadBuffer(work->queue->handle, from, CL_FALSE, offset, bytes, to, 0, NULL,
                                               ocl_work_next_event(work)));
}

void ocl_work_download(ocl_work *work, cl_mem from, size_t offset, size_t bytes, void *to)
{
    ocl_stage *stage = work->stage;
    if (!stage)
        download_directly(work, from, offset, bytes, to);
    for (size_t done = 0; stage && done < bytes;) {
        /* Pieces shrink toward the end, since nothing overlaps the copy of the last. */
        piece *part = add_piece(work, piece_bytes(stage, work->download_bytes / 2, bytes - done), (char *)to + done);
        if (!part)
            return;
        work->download_bytes -= part->bytes;
        const bool overlaps = work->download_bytes >= SMALLEST_PIECE / 2 && part->bytes >= SMALLEST_PIECE / 2;
        cl_event *event = overlaps ? &part->event : ocl_work_next_event(work);
        submitted(work, part,
                  cl.clEnqueueReadBuffer(work->queue->handle, from, CL_FALSE, offset + done, part->bytes,
                                         place_of(stage, part), 0, NULL, event));
        done += part->bytes;
    }
}
