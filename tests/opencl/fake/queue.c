/*
 * queue.c: the fake driver's commands and events.
 *
 * All queues feed one list, which runs only when someone waits. A caller that forgets to wait therefore sees stale
 * data every time, and not just on an unlucky day.
 */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_PATTERN = 128
};

/* A command is its own event. */
struct _cl_event {
    fake_object object;
    cl_event next;
    cl_int status;
    cl_ulong start, end;

    fake_launch launch;
    cl_mem buffers[2];
    char *to;
    const char *from;
    size_t size, period; /* `from` repeats every `period` bytes. */
    char pattern[MAX_PATTERN];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cl_event pending, *pending_end = &pending;

static cl_ulong now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (cl_ulong)time.tv_sec * 1000000000U + (cl_ulong)time.tv_nsec;
}

static void drop_operands(cl_event command)
{
    clReleaseMemObject(command->buffers[0]);
    clReleaseMemObject(command->buffers[1]);
    const fake_launch *launch = &command->launch;
    if (!launch->kernel)
        return;
    for (cl_uint i = 0; i < launch->kernel->argument_count; i++) {
        clReleaseMemObject(launch->arguments[i].buffer);
        free(launch->arguments[i].value);
    }
    free(launch->arguments);
    clReleaseKernel(launch->kernel);
}

static cl_int execute(cl_event command)
{
    if (command->launch.kernel)
        return fake.kernel_fault ? (cl_int)fake.kernel_fault : fake_execute(&command->launch);
    for (size_t done = 0; done < command->size; done += command->period)
        memmove(command->to + done, command->from, command->period);
    return CL_SUCCESS;
}

/* Returns the first failure. */
static cl_int drain(void)
{
    cl_int result = CL_SUCCESS;
    fake.waits++;
    pthread_mutex_lock(&lock);
    while (pending) {
        cl_event command = pending;
        pending = command->next;
        command->start = now();
        command->status = execute(command);
        command->end = now();
        result = result ? result : command->status;
        drop_operands(command);
        clReleaseEvent(command);
    }
    pending_end = &pending;
    pthread_mutex_unlock(&lock);
    return result;
}

static cl_int submit(const struct _cl_event *draft, cl_bool blocking, cl_event *event)
{
    cl_event command = fake_create(sizeof *command, &fake.events);
    const size_t header = sizeof(fake_object);
    memcpy((char *)command + header, (const char *)draft + header, sizeof *command - header);
    command->status = CL_QUEUED;
    if (draft->from == draft->pattern)
        command->from = command->pattern;
    for (int i = 0; i < 2 && draft->buffers[i]; i++)
        fake_retain(draft->buffers[i]);
    if (event) {
        fake_retain(command);
        *event = command;
    }
    pthread_mutex_lock(&lock);
    *pending_end = command;
    pending_end = &command->next;
    pthread_mutex_unlock(&lock);
    return blocking ? drain() : CL_SUCCESS;
}

static cl_int use(cl_mem buffer, size_t offset, size_t size)
{
    if (size == 0 || offset > buffer->size || size > buffer->size - offset)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    const cl_int status = fake_commit(buffer);
    pthread_mutex_unlock(&lock);
    return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void *from, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)queue, (void)wait_count, (void)waits;
    FAKE_ENTER();
    const cl_int status = use(buffer, offset, size);
    if (status)
        return status;
    fake.bytes_written += (long)size;
    const struct _cl_event draft = {
        .buffers = {buffer}, .to = fake_address(buffer) + offset, .from = from, .size = size, .period = size};
    return submit(&draft, blocking, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void *to, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)queue, (void)wait_count, (void)waits;
    FAKE_ENTER();
    const cl_int status = use(buffer, offset, size);
    if (status)
        return status;
    fake.bytes_read += (long)size;
    const struct _cl_event draft = {
        .buffers = {buffer}, .to = to, .from = fake_address(buffer) + offset, .size = size, .period = size};
    return submit(&draft, blocking, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)queue, (void)wait_count, (void)waits;
    FAKE_ENTER();
    cl_int status = use(from, from_offset, size);
    status = status ? status : use(to, to_offset, size);
    if (status)
        return status;
    if (from == to && from_offset < to_offset + size && to_offset < from_offset + size)
        return CL_MEM_COPY_OVERLAP;
    const struct _cl_event draft = {.buffers = {from, to},
                                    .to = fake_address(to) + to_offset,
                                    .from = fake_address(from) + from_offset,
                                    .size = size,
                                    .period = size};
    return submit(&draft, CL_FALSE, event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *error)
{
    (void)queue, (void)flags, (void)wait_count, (void)waits;
    if (fake_failed(fake_enter(__func__), error) || fake_failed(use(buffer, offset, size), error))
        return NULL;
    char *data = fake_address(buffer) + offset;
    char *mapped = buffer->host ? (char *)buffer->host + offset : data;
    const struct _cl_event draft = {
        .buffers = {buffer}, .to = mapped, .from = data, .size = buffer->host ? size : 0, .period = size};
    return fake_failed(submit(&draft, blocking, event), error) ? NULL : mapped;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *mapped, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    (void)queue, (void)mapped, (void)wait_count, (void)waits;
    FAKE_ENTER();
    return submit(&(struct _cl_event){.buffers = {buffer}}, CL_FALSE, event);
}

#ifndef FAKE_OPENCL_1_1
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t period, size_t offset,
                           size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)queue, (void)wait_count, (void)waits;
    FAKE_ENTER();
    if (period == 0 || period > MAX_PATTERN || (period & (period - 1)) || offset % period || size % period)
        return CL_INVALID_VALUE;
    if (strcmp(fake.suffix, "NV") == 0 && (offset + size) / period > INT32_MAX)
        return CL_INVALID_COMMAND_QUEUE;
    const cl_int status = use(buffer, offset, size);
    if (status)
        return status;
    struct _cl_event draft = {.buffers = {buffer}, .to = fake_address(buffer) + offset, .size = size, .period = period};
    while (draft.period < MAX_PATTERN && size % (2 * draft.period) == 0)
        draft.period *= 2;
    for (size_t done = 0; done < draft.period; done += period)
        memcpy(draft.pattern + done, pattern, period);
    draft.from = draft.pattern;
    return submit(&draft, CL_FALSE, event);
}
#endif

static cl_int check_range(const fake_launch *launch)
{
    size_t group = 1;
    for (cl_uint d = 0; d < launch->dimensions; d++) {
        if (launch->global[d] == 0)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (launch->local[d] > (d == 2 ? FAKE_MAX_GROUP_DEPTH : FAKE_MAX_GROUP))
            return CL_INVALID_WORK_ITEM_SIZE;
        if (launch->local[d] && launch->global[d] % launch->local[d])
            return CL_INVALID_WORK_GROUP_SIZE;
        group *= launch->local[d];
    }
    if (group * launch->kernel->registers > FAKE_GROUP_REGISTERS)
        return CL_OUT_OF_RESOURCES;
    fake.group_items = (long)group;
    return group > FAKE_MAX_GROUP ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

static cl_int check_arguments(cl_kernel kernel)
{
    size_t local_bytes = 0;
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        const fake_argument *argument = &kernel->arguments[i];
        if (argument->size == 0)
            return CL_INVALID_KERNEL_ARGS;
        if (argument->space == CL_KERNEL_ARG_ADDRESS_LOCAL)
            local_bytes += argument->size;
        if (argument->buffer && use(argument->buffer, 0, 1))
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    return local_bytes > FAKE_LOCAL_BYTES ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                              cl_event *event)
{
    (void)queue, (void)wait_count, (void)waits;
    FAKE_ENTER();
    if (dimensions < 1 || dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    struct _cl_event draft = {.launch = {.kernel = kernel, .dimensions = dimensions}};
    fake_launch *launch = &draft.launch;
    for (cl_uint d = 0; d < dimensions; d++) {
        if (local && local[d] == 0)
            return CL_INVALID_WORK_GROUP_SIZE;
        launch->offset[d] = offset ? offset[d] : 0;
        launch->global[d] = global[d];
        launch->local[d] = local ? local[d] : 0;
    }
    cl_int status = check_range(launch);
    status = status ? status : check_arguments(kernel);
    if (status)
        return status;

    fake.launches++;
    fake_retain(kernel);
    launch->arguments = fake_copy(kernel->arguments, kernel->argument_count * sizeof(fake_argument));
    for (cl_uint i = 0; i < kernel->argument_count; i++) {
        fake_argument *argument = &launch->arguments[i];
        if (argument->buffer)
            fake_retain(argument->buffer);
        if (argument->value)
            argument->value = fake_copy(argument->value, argument->size);
    }
    return submit(&draft, CL_FALSE, event);
}

cl_int clFlush(cl_command_queue queue)
{
    (void)queue;
    return fake_enter(__func__);
}

/* A wait that is made to fail still drains, since no caller could otherwise tell when its memory is free again. */
cl_int clFinish(cl_command_queue queue)
{
    (void)queue;
    const cl_int status = drain();
    FAKE_ENTER();
    return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    const cl_int fault = drain();
    FAKE_ENTER();
    /* NVIDIA's driver reports a kernel's fault to whoever waits next, for whatever. */
    if (fault && strcmp(fake.suffix, "NV") == 0)
        return fault;
    for (cl_uint i = 0; i < count; i++)
        if (events[i]->status != CL_COMPLETE)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void *value, size_t *size)
{
    FAKE_ENTER();
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    const cl_int status = event->status;
    pthread_mutex_unlock(&lock);
    return FAKE_ANSWER(((fake_query){capacity, value, size}), cl_int, status);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void *value, size_t *size)
{
    FAKE_ENTER();
    if (event->status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    const cl_ulong time = name == CL_PROFILING_COMMAND_END ? event->end : event->start;
    return FAKE_ANSWER(((fake_query){capacity, value, size}), cl_ulong, time);
}

cl_int clReleaseEvent(cl_event event)
{
    if (fake_release(event))
        free(event);
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *error)
{
    (void)context, (void)device, (void)properties;
    return fake_failed(fake_enter(__func__), error) ? NULL : fake_create(sizeof(fake_object), &fake.queues);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    if (fake_release(queue))
        free(queue);
    return CL_SUCCESS;
}
