/* enqueue.c: sets a kernel's arguments and enqueues it, as one step, since threads share the kernel. */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/work.h"

#include <string.h>

/* False for a value that is too large to remember, or whose kind and size could change from one launch to the next. */
static bool summarize(const krt_param *param, const krt_binding *binding, const cl_mem *memories, uint64_t *bits)
{
    if (binding->kind == KRT_BIND_MEMORY)
        *bits = (uintptr_t)memories[binding->memory];
    else if (binding->kind == KRT_BIND_LOCAL)
        *bits = binding->bytes;
    else if (binding->bytes == param->bytes && binding->bytes <= sizeof *bits)
        memcpy(bits, binding->value, binding->bytes);
    else
        return false;
    return param->space != KRT_SPACE_UNKNOWN;
}

static cl_int set_argument(cl_kernel handle, cl_uint index, const krt_binding *binding, const cl_mem *memories)
{
    if (binding->kind == KRT_BIND_MEMORY)
        return cl.clSetKernelArg(handle, index, sizeof(cl_mem), (const void *)&memories[binding->memory]);
    return cl.clSetKernelArg(handle, index, binding->bytes, binding->kind == KRT_BIND_VALUE ? binding->value : NULL);
}

static cl_int set_arguments(ocl_kernel *kernel, const krt_launch *launch, const cl_mem *memories)
{
    ocl_arguments *known = &kernel->arguments;
    cl_kernel handle = kernel->last_shape.handle;
    const uint64_t epoch = ocl_memory_epoch;
    const bool is_current = known->handle == handle && known->memory_epoch == epoch;
    known->handle = NULL;
    for (cl_uint i = 0; i < launch->binding_count; i++) {
        uint64_t bits = 0;
        if (i < kernel->param_count && i < OCL_KNOWN_ARGUMENTS &&
            summarize(&kernel->params[i], &launch->bindings[i], memories, &bits)) {
            if (is_current && known->bits[i] == bits)
                continue;
            known->bits[i] = bits;
        }
        const cl_int code = set_argument(handle, i, &launch->bindings[i], memories);
        if (code)
            return code;
    }
    known->handle = handle;
    known->memory_epoch = epoch;
    return CL_SUCCESS;
}

static cl_int enqueue(const ocl_work *work, ocl_kernel *kernel, const krt_launch *launch, const cl_mem *memories,
                      cl_event *event)
{
    const cl_int code = set_arguments(kernel, launch, memories);
    if (code)
        return code;
    const ocl_shape *shape = &kernel->last_shape;
    const size_t *offset = shape->offset[0] | shape->offset[1] | shape->offset[2] ? shape->offset : NULL;
    return cl.clEnqueueNDRangeKernel(work->queue->handle, shape->handle, launch->range.dimensions, offset,
                                     shape->global, shape->local[0] ? shape->local : NULL, 0, NULL, event);
}

static bool ran_out_of_registers(const ocl_kernel *kernel, cl_int code)
{
    const size_t *local = kernel->last_shape.local;
    return (code == CL_OUT_OF_RESOURCES || code == CL_INVALID_WORK_GROUP_SIZE) && !kernel->lacks_registers &&
           local[0] * local[1] * local[2] > kernel->sure_group_items;
}

krt_status ocl_enqueue_kernel(ocl_work *work, ocl_kernel *kernel, const krt_launch *launch, const cl_mem *memories,
                              uint64_t *build_ns)
{
    cl_event *event = ocl_work_next_event(work);
    if (work->code)
        return KRT_OK;
    pthread_mutex_lock(&kernel->lock);
    krt_status status = ocl_shape_range(work->device, kernel, &launch->range, build_ns);
    cl_int code = status ? CL_SUCCESS : enqueue(work, kernel, launch, memories, event);
    if (ran_out_of_registers(kernel, code)) {
        kernel->lacks_registers = true;
        kernel->last_shape.handle = NULL;
        status = ocl_shape_range(work->device, kernel, &launch->range, build_ns);
        code = status ? CL_SUCCESS : enqueue(work, kernel, launch, memories, event);
    }
    pthread_mutex_unlock(&kernel->lock);
    work->code = code;
    return status;
}

krt_status ocl_prepare(void *device, void *kernel, const krt_launch *launch)
{
    ocl_kernel *prepared = kernel;
    krt_status status = ocl_enter();
    if (status)
        return status;
    uint64_t build_ns = 0;
    pthread_mutex_lock(&prepared->lock);
    status = ocl_shape_range(device, prepared, &launch->range, &build_ns);
    pthread_mutex_unlock(&prepared->lock);
    ocl_leave();
    return status;
}
