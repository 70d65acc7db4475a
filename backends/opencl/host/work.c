#include "backends/opencl/host/work.h"

krt_status ocl_work_begin(ocl_work *work, ocl_device *device)
{
    const krt_status status = ocl_enter();
    if (status)
        return status;
    work->device = device;
    work->event = NULL;
    work->in_flight = false;
    work->temporary_count = 0;
    work->code = ocl_take_queue(device, &work->queue);
    if (!work->code)
        return KRT_OK;
    ocl_leave();
    return ocl_driver_failed(device, "creating a queue", work->code);
}

static cl_mem keep(ocl_work *work, cl_mem memory)
{
    if (work->code)
        return NULL;
    work->temporaries[work->temporary_count++] = memory;
    return memory;
}

cl_mem ocl_work_scratch(ocl_work *work, size_t bytes)
{
    if (work->code)
        return NULL;
    return keep(work, cl.clCreateBuffer(work->device->context, CL_MEM_READ_WRITE, bytes, NULL, &work->code));
}

cl_mem ocl_work_wrap(ocl_work *work, void *host, size_t bytes, bool written)
{
    if (work->code)
        return NULL;
    const cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
    return keep(work, cl.clCreateBuffer(work->device->context, flags, bytes, host, &work->code));
}

cl_mem ocl_work_part(ocl_work *work, cl_mem whole, size_t offset, size_t bytes)
{
    if (work->code)
        return NULL;
    const cl_buffer_region region = {offset, bytes};
    return keep(work,
                cl.clCreateSubBuffer(whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &work->code));
}

static void drop_event(ocl_work *work)
{
    if (work->event)
        cl.clReleaseEvent(work->event);
    work->event = NULL;
}

cl_event *ocl_work_next_event(ocl_work *work)
{
    drop_event(work);
    work->in_flight = true;
    return &work->event;
}

void ocl_work_upload(ocl_work *work, cl_mem to, size_t offset, size_t bytes, const void *from)
{
    if (!work->code)
        work->code = cl.clEnqueueWriteBuffer(work->queue->handle, to, CL_FALSE, offset, bytes, from, 0, NULL,
                                             ocl_work_next_event(work));
}

void ocl_work_download(ocl_work *work, cl_mem from, size_t offset, size_t bytes, void *to)
{
    if (!work->code)
        work->code = cl.clEnqueueReadBuffer(work->queue->handle, from, CL_FALSE, offset, bytes, to, 0, NULL,
                                            ocl_work_next_event(work));
}

void ocl_work_copy(ocl_work *work, cl_mem to, size_t to_offset, size_t bytes, cl_mem from, size_t from_offset)
{
    if (!work->code)
        work->code = cl.clEnqueueCopyBuffer(work->queue->handle, from, to, from_offset, to_offset, bytes, 0, NULL,
                                            ocl_work_next_event(work));
}

static cl_int outcome_of(cl_event event)
{
    cl_int state = CL_COMPLETE;
    const cl_int code = cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (code)
        return code;
    return state > CL_COMPLETE ? cl.clWaitForEvents(1, &event) : state;
}

void ocl_work_wait(ocl_work *work)
{
    if (!work->in_flight)
        return;
    /* Drivers report a failed command in either place: pocl's clFinish succeeds whatever became of it. */
    const cl_int finished = cl.clFinish(work->queue->handle);
    if (!work->code)
        work->code = finished;
    if (!work->code && work->event)
        work->code = outcome_of(work->event);
    drop_event(work);
    work->in_flight = false;
}

cl_int ocl_work_end(ocl_work *work)
{
    ocl_work_wait(work);
    for (size_t i = 0; i < work->temporary_count; i++)
        cl.clReleaseMemObject(work->temporaries[i]);
    ocl_return_queue(work->device, work->queue);
    ocl_leave();
    return work->code;
}
