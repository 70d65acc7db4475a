/* run.h: one checked run in progress. */
#ifndef KRT_CHECK_RUN_H
#define KRT_CHECK_RUN_H

#include "abi.h"
#include "cpu.h"

#include <setjmp.h>

/* What the backend knows of an object, beyond what the guards need. */
typedef struct object_facts {
    const char *name;
    const krt_param *param; /* NULL for a variable. */
    check_space space;
    uint64_t element_bytes;
    uint32_t owner;     /* The first object on the same memory, which keeps the history. */
    cpu_buffer *memory; /* Of a local object. */
    cpu_buffer *history;
} object_facts;

typedef struct memory_access {
    uint32_t site;
    uint64_t item;
    uint32_t object;
    uint64_t offset;
} memory_access;

typedef struct check_run {
    const cpu_kernel *kernel;
    const cpu_variant *code;
    const krt_launch *launch;
    krt_cpu_launch range;
    krt_cpu_argument arguments[KRT_MAX_PARAMS];
    char *scratch;

    /* In the kernel's library. */
    check_state *state;
    check_object *objects;
    const check_table *table;
    const check_variable *variables;
    const check_site *sites;

    object_facts *facts;
    uint32_t object_count;
    cpu_buffer *frames;
    uint64_t group;         /* The one that is running, counted along axis 0 first. */
    uint64_t *group_starts; /* By group: its time on the global clock. NULL if the kernel ignores groups. */

    /* A read of unwritten memory waits for the end of its group, since the write that it races with may yet come. */
    bool has_early_read;
    memory_access early_read;

    jmp_buf stop;
    krt_status status;
    krt_text message;
} check_run;

/* objects.c. Release them after a failure too. */
krt_status bind_objects(check_run *run);
void release_objects(check_run *run);

/* history.c */
void track_access(void *context, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes,
                  bool same);
void require_outputs_written(check_run *run);

/* report.c: each words the fault and leaves the kernel, to `run->stop`. */
[[noreturn]] void stop_run(check_run *run, krt_status status, const char *message);
[[noreturn]] void report_access(void *context, uint32_t site, uint64_t item, uint32_t object, uint64_t offset,
                                uint64_t bytes);
[[noreturn]] void report_subscript(void *context, uint32_t site, uint64_t item, uint32_t object, int64_t index,
                                   uint64_t length);
[[noreturn]] void report_stop(void *context, uint32_t site, uint64_t item);
[[noreturn]] void report_race(check_run *run, memory_access current, uint64_t cell, uint32_t conflicts);
[[noreturn]] void report_early_read(check_run *run);
[[noreturn]] void report_unwritten(check_run *run, uint32_t object, uint64_t first, uint64_t count);

/* printing.c: makes the kernel's printf work on this thread. */
void connect_printing(const check_run *run);

#endif
