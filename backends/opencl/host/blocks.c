/* blocks.c: the pool of device memory for host arrays, since allocating it costs a GPU more than most runs do. */
#include "backends/opencl/host/host.h"

#include <stdlib.h>

enum {
    SMALLEST_BLOCK = 4096,
    SIZES_PER_DOUBLING = 8,
    MAX_IDLE_BLOCKS = 256,
    IDLE_SHARE = 4, /* At most this fraction of the device's memory lies idle. */
};

_Atomic uint64_t ocl_memory_epoch;

void ocl_release_memory(cl_mem handle)
{
    ocl_memory_epoch++;
    cl.clReleaseMemObject(handle);
}

static size_t largest_that_serves(const ocl_device *device, size_t bytes)
{
    /* It may be a `constant` argument, whose limit applies to the whole block. */
    const krt_info *info = &device->facts->info;
    const uint64_t limit = bytes <= info->max_constant_bytes ? info->max_constant_bytes : info->max_alloc_bytes;
    const size_t twice = bytes < SMALLEST_BLOCK ? 2 * SMALLEST_BLOCK : 2 * bytes;
    return twice < limit ? twice : limit;
}

/* Arrays whose size drifts from call to call then share a block. */
static size_t rounded_up(const ocl_device *device, size_t bytes)
{
    size_t step = SMALLEST_BLOCK;
    while (step <= bytes / (2 * SIZES_PER_DOUBLING))
        step *= 2;
    const size_t rounded = (bytes + step - 1) / step * step;
    return rounded <= largest_that_serves(device, bytes) ? rounded : bytes;
}

ocl_block *ocl_unlink_block(const ocl_device *device, ocl_block **list, size_t bytes)
{
    size_t most = largest_that_serves(device, bytes);
    ocl_block **best = NULL;
    for (; *list && most >= bytes; list = &(*list)->next)
        if ((*list)->bytes >= bytes && (*list)->bytes <= most) {
            best = list;
            most = (*list)->bytes - 1;
        }
    ocl_block *block = best ? *best : NULL;
    if (block)
        *best = block->next;
    return block;
}

ocl_block *ocl_take_block(ocl_device *device, size_t bytes, bool exact, cl_int *code)
{
    pthread_mutex_lock(&device->lock);
    ocl_block *block = exact ? NULL : ocl_unlink_block(device, &device->idle_blocks, bytes);
    pthread_mutex_unlock(&device->lock);
    if (block)
        return block;
    block = calloc(1, sizeof *block);
    if (!block) {
        *code = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    block->bytes = exact ? bytes : rounded_up(device, bytes);
    block->handle = cl.clCreateBuffer(device->context, CL_MEM_READ_WRITE, block->bytes, NULL, code);
    if (!*code)
        return block;
    free(block);
    return NULL;
}

void ocl_free_blocks(ocl_block *blocks)
{
    for (ocl_block *next; blocks; blocks = next) {
        next = blocks->next;
        ocl_release_memory(blocks->handle);
        free(blocks);
    }
}

/* Cuts the idle list at the first block that is too old or too much, and returns the rest. */
static ocl_block *cut_surplus(ocl_device *device, uint64_t moment)
{
    uint64_t room = device->facts->info.global_memory_bytes / IDLE_SHARE;
    ocl_block **link = &device->idle_blocks;
    for (int kept = 0; *link && kept < MAX_IDLE_BLOCKS && (*link)->bytes <= room && (*link)->idle_since > moment;
         kept++) {
        room -= (*link)->bytes;
        link = &(*link)->next;
    }
    ocl_block *surplus = *link;
    *link = NULL;
    return surplus;
}

void ocl_return_blocks(ocl_device *device, ocl_block *blocks)
{
    if (!blocks)
        return;
    const uint64_t now = krt_now_ns();
    pthread_mutex_lock(&device->lock);
    for (ocl_block *next; blocks; blocks = next) {
        next = blocks->next;
        blocks->idle_since = now;
        blocks->next = device->idle_blocks;
        device->idle_blocks = blocks;
    }
    ocl_block *surplus = cut_surplus(device, ocl_sweep_later(device) ? 0 : UINT64_MAX);
    pthread_mutex_unlock(&device->lock);
    ocl_free_blocks(surplus);
}

bool ocl_free_idle_blocks(ocl_device *device, uint64_t moment)
{
    pthread_mutex_lock(&device->lock);
    ocl_block *surplus = cut_surplus(device, moment);
    pthread_mutex_unlock(&device->lock);
    const bool any = surplus != NULL;
    ocl_free_blocks(surplus);
    return any;
}
