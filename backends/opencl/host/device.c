/* device.c: a device's one context and its few queues, which last as long as the process. */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/work.h"

enum {
    TURN_PATIENCE_NS = 500000
};

static krt_status explain_refusal(const ocl_facts *facts, const char *what, cl_int code)
{
    const bool busy = code == CL_INVALID_DEVICE || code == CL_DEVICE_NOT_AVAILABLE;
    const bool short_of_memory =
        code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    const char *fix = "look in the kernel log (dmesg), and reload or reinstall the driver";
    if (busy)
        fix = "another process may hold it in exclusive mode, so check with `nvidia-smi -q -d COMPUTE` or the vendor's "
              "tool";
    else if (short_of_memory)
        fix = "it is out of memory or contexts, so stop other programs that use it";
    return ocl_host->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "%s refuses a %s: %s; %s", facts->info.name, what,
                          ocl_code(code).text, fix);
}

static cl_int create_queue(ocl_device *device, ocl_queue *queue)
{
    cl_int code = CL_SUCCESS;
    cl_command_queue handle = cl.clCreateCommandQueue(device->context, device->facts->id, 0, &code);
    queue->handle = code ? NULL : handle;
    return code || handle ? code : CL_OUT_OF_RESOURCES;
}

static krt_status create_context(void *argument)
{
    ocl_device *device = argument;
    const ocl_facts *facts = device->facts;
    cl_int code = CL_SUCCESS;
    device->context = ocl_create_context(facts, &code);
    if (code || !device->context)
        return explain_refusal(facts, "context", code);
    code = create_queue(device, &device->queues[0]);
    if (code) {
        cl.clReleaseContext(device->context);
        return explain_refusal(facts, "command queue", code);
    }
    ocl_delay_exit();
    return KRT_OK;
}

static krt_status open_device(void *device)
{
    return ocl_shielded(create_context, device, true);
}

cl_int ocl_take_queue(ocl_device *device, ocl_queue **queue)
{
    *queue = device->queues;
    if (atomic_compare_exchange_strong(&device->queues->users, &(unsigned){}, 1))
        return CL_SUCCESS;
    pthread_mutex_lock(&device->lock);
    ocl_queue *best = device->queues;
    for (ocl_queue *other = best + 1; best->users && other < device->queues + OCL_MAX_QUEUES; other++)
        if (other->users < best->users)
            best = other;
    const cl_int code = best->handle ? CL_SUCCESS : create_queue(device, best);
    best->users += !code;
    pthread_mutex_unlock(&device->lock);
    *queue = best;
    return code;
}

void ocl_return_queue(ocl_queue *queue)
{
    queue->users--;
}

bool ocl_take_turn(ocl_device *device)
{
    if (!device->facts->platform->is_nvidia)
        return false;
    for (uint64_t deadline = 0; device->is_submitting || atomic_exchange(&device->is_submitting, true);) {
        const uint64_t now = krt_now_ns();
        deadline = deadline ? deadline : now + TURN_PATIENCE_NS;
        if (now > deadline)
            return false;
    }
    return true;
}

void ocl_end_turn(ocl_device *device, bool taken)
{
    if (taken)
        atomic_store_explicit(&device->is_submitting, false, memory_order_release);
}

static krt_status query_device(void *device, uint32_t key, size_t size, void *value, size_t *size_needed)
{
    const ocl_facts *facts = ((ocl_device *)device)->facts;
    const krt_status status = ocl_enter();
    if (status)
        return status;
    size_t needed = 0;
    cl_int code = cl.clGetDeviceInfo(facts->id, key, 0, NULL, &needed);
    if (!code && value && needed && size >= needed)
        code = cl.clGetDeviceInfo(facts->id, key, size, value, NULL);
    ocl_leave();
    if (code == CL_INVALID_VALUE)
        return ocl_host->fail(KRT_ERROR_UNSUPPORTED,
                              "%s does not know the clGetDeviceInfo key 0x%X; check it against the device's version "
                              "(%s) and extensions",
                              facts->info.name, key, facts->info.version);
    if (code)
        return ocl_driver_failed(device, "answering a query", code);
    if (size_needed)
        *size_needed = needed;
    if (value && size < needed)
        return ocl_host->fail(KRT_ERROR_INVALID_ARGUMENT,
                              "the answer to key 0x%X takes %zu bytes, and `size` is %zu; pass more room", key, needed,
                              size);
    return KRT_OK;
}

const krt_device_ops ocl_device_ops = {
    .open = open_device,
    .query = query_device,
    .build = ocl_build,
    .release_program = ocl_release_program,
    .create_kernel = ocl_create_kernel,
    .release_kernel = ocl_release_kernel,
    .create_buffer = ocl_create_buffer,
    .release_buffer = ocl_release_buffer,
    .read = ocl_read,
    .write = ocl_write,
    .copy = ocl_copy,
    .fill = ocl_fill,
    .launch = ocl_launch,
    .wait = ocl_wait,
    .prepare = ocl_prepare,
};
