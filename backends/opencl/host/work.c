#include "backends/opencl/host/work.h"

#include <string.h>

krt_status ocl_work_begin(ocl_work *work, ocl_device *device)
{
    const krt_status status = ocl_enter();
    if (status)
        return status;
    memset(work, 0, offsetof(ocl_work, events));
    work->device = device;
    work->temporary_count = 0;
    work->code = ocl_take_queue(device, &work->queue);
    if (!work->code)
        return KRT_OK;
    ocl_leave();
    return ocl_driver_failed(device, "creating a queue", work->code);
}

void ocl_work_note(ocl_work *work, cl_int code)
{
    if (!work->code)
        work->code = code;
}

/* ---- Memory ---- */

cl_mem ocl_work_scratch(ocl_work *work, size_t bytes)
{
    if (work->code)
        return NULL;
    ocl_block *block = ocl_unlink_block(work->device, &work->spare_blocks, bytes);
    if (!block)
        block = ocl_take_block(work->device, bytes, work->frugal, &work->code);
    if (!block)
        return NULL;
    block->next = work->blocks;
    work->blocks = block;
    return block->handle;
}

static cl_mem keep(ocl_work *work, cl_mem memory)
{
    if (work->code)
        return NULL;
    work->temporaries[work->temporary_count++] = memory;
    return memory;
}

cl_mem ocl_work_wrap(ocl_work *work, void *host, size_t bytes, bool written)
{
    if (work->code)
        return NULL;
    const cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    return keep(work, cl.clCreateBuffer(work->device->context, flags, bytes, host, &work->code));
}

static cl_mem find_slice(const ocl_buffer *buffer, size_t offset, size_t bytes)
{
    for (const ocl_slice *slice = buffer->slices; slice < buffer->slices + buffer->slice_count; slice++)
        if (slice->offset == offset && slice->bytes == bytes)
            return slice->handle;
    return NULL;
}

cl_mem ocl_work_slice(ocl_work *work, ocl_buffer *buffer, size_t offset, size_t bytes)
{
    if (work->code)
        return NULL;
    pthread_mutex_lock(&work->device->lock);
    cl_mem handle = find_slice(buffer, offset, bytes);
    if (!handle) {
        const cl_buffer_region region = {offset, bytes};
        handle =
            cl.clCreateSubBuffer(buffer->handle, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &work->code);
        if (!work->code && buffer->slice_count < OCL_MAX_SLICES)
            buffer->slices[buffer->slice_count++] = (ocl_slice){offset, bytes, handle};
        else
            handle = keep(work, handle);
    }
    pthread_mutex_unlock(&work->device->lock);
    return handle;
}

void ocl_work_recycle(ocl_work *work)
{
    while (work->temporary_count)
        ocl_release_memory(work->temporaries[--work->temporary_count]);
    while (work->blocks) {
        ocl_block *block = work->blocks;
        work->blocks = block->next;
        block->next = work->spare_blocks;
        work->spare_blocks = block;
    }
}

/* ---- Commands ---- */

void ocl_work_copy(ocl_work *work, cl_mem to, size_t to_offset, size_t bytes, cl_mem from, size_t from_offset)
{
    if (!work->code)
        ocl_work_note(work, cl.clEnqueueCopyBuffer(work->queue->handle, from, to, from_offset, to_offset, bytes, 0,
                                                   NULL, ocl_work_next_event(work)));
}

void ocl_work_publish(ocl_work *work, cl_mem wrapped, size_t bytes)
{
    /* pocl's CPU has no other place to keep it. */
    if (work->code || work->device->facts->is_pocl_cpu)
        return;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = work->queue->handle;
    void *host = cl.clEnqueueMapBuffer(queue, wrapped, CL_FALSE, CL_MAP_READ, 0, bytes, 0, NULL,
                                       ocl_work_next_event(work), &code);
    ocl_work_note(work, code ? code : cl.clEnqueueUnmapMemObject(queue, wrapped, host, 0, NULL, NULL));
}

/* ---- Outcomes. Drivers report a failed command in either place: pocl's clFinish succeeds whatever became of it. ----
 */

static cl_int state_of(cl_event event)
{
    cl_int state = CL_COMPLETE;
    const cl_int code = cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return code ? code : state;
}

static void settle(ocl_work *work, cl_event event)
{
    if (!event)
        return;
    cl_int outcome = work->code ? CL_COMPLETE : state_of(event);
    if (outcome > CL_COMPLETE)
        outcome = cl.clWaitForEvents(1, &event);
    if (outcome == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && state_of(event) < 0)
        outcome = state_of(event);
    work->has_failed_command |= outcome != CL_COMPLETE;
    ocl_work_note(work, outcome);
    cl.clReleaseEvent(event);
}

static void settle_first(ocl_work *work, size_t count)
{
    while (work->events_checked < count)
        settle(work, work->events[work->events_checked++ % OCL_MAX_EVENTS]);
}

cl_event *ocl_work_next_event(ocl_work *work)
{
    work->in_flight = true;
    /* There an event adds a fifth to a launch, and says "complete" of a kernel that faulted. Only clFinish tells. */
    if (work->device->facts->platform->is_nvidia)
        return NULL;
    if (work->events_made - work->events_checked == OCL_MAX_EVENTS) {
        const size_t count = work->events_checked + OCL_MAX_EVENTS / 2;
        /* One sleep, and not one for each. */
        cl_event middle = work->events[(count - 1) % OCL_MAX_EVENTS];
        const cl_int waited = middle ? cl.clWaitForEvents(1, &middle) : CL_SUCCESS;
        settle_first(work, count);
        ocl_work_note(work, waited);
    }
    cl_event *event = &work->events[work->events_made++ % OCL_MAX_EVENTS];
    *event = NULL;
    return event;
}

void ocl_work_await(ocl_work *work, cl_event event, size_t events_made)
{
    const cl_int waited = work->code ? CL_SUCCESS : cl.clWaitForEvents(1, &event);
    settle_first(work, events_made);
    ocl_work_note(work, waited);
    cl.clReleaseEvent(event);
}

void ocl_work_finish(ocl_work *work)
{
    if (!work->in_flight)
        return;
    ocl_work_note(work, cl.clFinish(work->queue->handle));
    settle_first(work, work->events_made);
    work->in_flight = false;
}

void ocl_work_wait(ocl_work *work)
{
    if (work->stage)
        ocl_drain_stage(work);
    ocl_work_finish(work);
}

cl_int ocl_work_end(ocl_work *work)
{
    ocl_work_wait(work);
    ocl_work_recycle(work);
    /* After a failure, the driver may never have found the memory behind them. */
    if (work->code)
        ocl_free_blocks(work->spare_blocks);
    else
        ocl_return_blocks(work->device, work->spare_blocks);
    if (work->stage)
        ocl_return_stage(work);
    ocl_return_queue(work->queue);
    ocl_leave();
    return work->code;
}
