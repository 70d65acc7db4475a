/* memory.c: the fake driver's buffers. As on real GPUs, creating one succeeds and its first use may not. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>

enum {
    UNWRITTEN_BYTE = 0xCD
};

cl_int fake_commit(cl_mem buffer)
{
    cl_mem owner = buffer->parent ? buffer->parent : buffer;
    if (owner->data)
        return CL_SUCCESS;
    void *data = NULL;
    if (*owner->counter + (long)owner->size > fake.memory || posix_memalign(&data, FAKE_ALIGNMENT, owner->size) != 0)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    *owner->counter += (long)owner->size;
    owner->data = owner->host ? memcpy(data, owner->host, owner->size) : memset(data, UNWRITTEN_BYTE, owner->size);
    return CL_SUCCESS;
}

char *fake_address(cl_mem buffer)
{
    return buffer->parent ? buffer->parent->data + buffer->origin : buffer->data;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error)
{
    (void)context;
    if (fake_failed(fake_enter(__func__), error) ||
        fake_failed(size == 0 || size > (size_t)fake.max_alloc ? CL_INVALID_BUFFER_SIZE : CL_SUCCESS, error) ||
        fake_failed(!host != !(flags & CL_MEM_USE_HOST_PTR) ? CL_INVALID_HOST_PTR : CL_SUCCESS, error))
        return NULL;
    const bool pinned = flags & CL_MEM_ALLOC_HOST_PTR;
    cl_mem buffer = fake_create(sizeof *buffer, pinned ? &fake.pinned_buffers : &fake.buffers);
    buffer->size = size;
    if (host && !fake.shadow) {
        buffer->data = host;
    } else {
        buffer->host = host;
        buffer->counter = pinned ? &fake.pinned_bytes : &fake.bytes;
    }
    return buffer;
}

static cl_int check_region(cl_mem parent, const cl_buffer_region *region)
{
    if (parent->parent)
        return CL_INVALID_MEM_OBJECT;
    if (region->size == 0)
        return CL_INVALID_BUFFER_SIZE;
    if (region->origin > parent->size || region->size > parent->size - region->origin)
        return CL_INVALID_VALUE;
    return region->origin % FAKE_ALIGNMENT ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info, cl_int *error)
{
    (void)flags, (void)type;
    const cl_buffer_region *region = info;
    if (fake_failed(fake_enter(__func__), error) || fake_failed(check_region(parent, region), error))
        return NULL;
    cl_mem buffer = fake_create(sizeof *buffer, &fake.buffers);
    fake_retain(parent);
    buffer->parent = parent;
    buffer->origin = region->origin;
    buffer->size = region->size;
    return buffer;
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    while (buffer && fake_release(buffer)) {
        cl_mem parent = buffer->parent;
        if (buffer->data && buffer->counter) {
            *buffer->counter -= (long)buffer->size;
            free(buffer->data);
        }
        free(buffer);
        buffer = parent;
    }
    return CL_SUCCESS;
}
