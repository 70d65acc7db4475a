/* state.c: the fake driver's settings, counters, injected faults and object plumbing. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

fake_state fake = {
    .name = "Fake GPU",
    .platform = "Fake OpenCL",
    .suffix = "FAKE",
    .vendor = "KRT tests",
    .driver_version = "1.0",
    .devices = 1,
    .type = CL_DEVICE_TYPE_GPU,
    .available = 1,
    .compiler = 1,
    .fp64 = 1,
    .units = 16,
    .kernel_group = FAKE_MAX_GROUP,
    .memory = 1L << 30,
    .max_alloc = 1L << 28,
    .max_contexts = 23,
};

[[noreturn]] static void unknown(const char *key)
{
    (void)fprintf(stderr, "fake OpenCL driver: nothing is called \"%s\"\n", key);
    abort();
}

#define ROW(field) {#field, &fake.field},
typedef struct field {
    const char *name;
    void *address;
} field;
static const field texts[] = {FAKE_TEXT_SETTINGS(ROW){}};
static const field numbers[] = {FAKE_NUMBER_SETTINGS(ROW) FAKE_COUNTERS(ROW){}};

static void *find(const field *fields, const char *name)
{
    while (fields->name && strcmp(fields->name, name) != 0)
        fields++;
    return fields->address;
}

CL_API_ENTRY void fake_configure(const char *settings)
{
    char *copy = fake_copy(settings, strlen(settings) + 1);
    char *rest = NULL;
    for (char *value = strtok_r(copy, ",", &rest); value; value = strtok_r(NULL, ",", &rest)) {
        const char *key = strsep(&value, "=");
        char *text = find(texts, key);
        atomic_long *number = find(numbers, key);
        if (value && text)
            (void)snprintf(text, FAKE_TEXT, "%s", value);
        else if (value && number)
            *number = strtol(value, NULL, 0);
        else
            unknown(key);
    }
    free(copy);
}

CL_API_ENTRY long fake_count(const char *counter)
{
    const atomic_long *number = find(numbers, counter);
    if (!number)
        unknown(counter);
    return *number;
}

[[gnu::constructor]] static void configure_from_environment(void)
{
    const char *settings = getenv(FAKE_VARIABLE);
    if (settings)
        fake_configure(settings);
}

static bool countdown_expired(void)
{
    long left = fake.fail_at;
    while (left > 0 && !(left == 1 && fake.lasting) && !atomic_compare_exchange_weak(&fake.fail_at, &left, left - 1))
        ;
    return left == 1;
}

cl_int fake_enter(const char *function)
{
    fake.calls++;
    if (strcmp(function, fake.abort) == 0)
        abort();
    if (strcmp(function, fake.exit) == 0)
        _exit(0);
    while (strcmp(function, fake.hang) == 0)
        pause();

    const size_t length = strlen(function);
    cl_int status = CL_SUCCESS;
    if (strncmp(function, fake.fail, length) == 0 && fake.fail[length] == ':')
        status = (cl_int)strtol(fake.fail + length + 1, NULL, 10);
    else if (countdown_expired())
        status = CL_OUT_OF_HOST_MEMORY;
    fake.faults += status != CL_SUCCESS;
    return status;
}

bool fake_failed(cl_int status, cl_int *error)
{
    if (error)
        *error = status;
    return status != CL_SUCCESS;
}

void *fake_alloc(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        abort();
    return memory;
}

void *fake_copy(const void *data, size_t size)
{
    return memcpy(fake_alloc(size), data, size);
}

void *fake_create(size_t size, atomic_long *alive)
{
    fake_object *object = fake_alloc(size);
    object->dispatch = &fake_dispatch;
    object->references = 1;
    object->alive = alive;
    ++*alive;
    return object;
}

void fake_retain(void *object)
{
    ((fake_object *)object)->references++;
}

bool fake_release(void *object)
{
    fake_object *header = object;
    if (--header->references > 0)
        return false;
    --*header->alive;
    return true;
}

cl_int fake_answer(fake_query query, const void *data, size_t size)
{
    if (query.value && query.capacity < size)
        return CL_INVALID_VALUE;
    if (query.value)
        memcpy(query.value, data, size);
    if (query.size)
        *query.size = size;
    return CL_SUCCESS;
}

cl_int fake_answer_text(fake_query query, const char *text)
{
    return fake_answer(query, text, strlen(text) + 1);
}
