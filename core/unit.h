/*
 * unit.h: one source, with all that has been made from it.
 *
 * Equal sources share a unit, and so share builds, programs and kernels. Those last as long as the unit, and a handle
 * to one is a reference to the unit. Each list only grows, under `making`, and is read without a lock.
 */
#ifndef KRT_CORE_UNIT_H
#define KRT_CORE_UNIT_H

#include "fallback.h"
#include "source.h"

typedef struct unit unit;
typedef struct build build;

/* One kernel on one device. */
typedef struct instance {
    struct instance *next;
    const char *name;
    krt_device *device;
    build *origin; /* NULL for a C function. */
    void *handle;
    krt_signature signature;
    krt_profile totals; /* Under the state lock. */
} instance;

/* The source on one device. */
struct build {
    build *next;
    unit *unit;
    krt_device *device;
    krt_built built;
    _Atomic(instance *) instances;
    _Atomic uint64_t unclaimed_ns; /* The time that it took, until a run has used it. */
};

struct krt_kernel {
    krt_kernel *next;
    unit *unit; /* NULL if it is only a C function. */
    const char *name;
    _Atomic(instance *) current;
    bool may_move;

    /* One from krt_kernel_create_with belongs to its callers and not to the unit, of which it holds one reference. */
    bool is_private;
    atomic_size_t references;
    krt_device **devices; /* Where it may move, or NULL for anywhere. */
    size_t device_count;
    instance *function;
};

struct krt_program {
    krt_program *next;
    unit *unit;
    krt_device *pinned; /* NULL if it may move. */
    const build *home;  /* Where its kernels start. */
    _Atomic(krt_kernel *) kernels;
};

struct unit {
    prepared_source source;
    claim making;
    _Atomic(build *) builds;
    _Atomic(krt_program *) programs;

    /* For unit_cache.c, under the state lock. */
    krt_key key;
    atomic_size_t references; /* Needs the lock only to leave or reach 0. */
    unit *next_in_bucket;
    unit *older;
    unit *newer;
};

/* unit_cache.c */
krt_status unit_acquire(const source_request *request, unit **acquired);
void unit_retain(unit *held);
void unit_release(unit *held);

/* program.c. Reads the file if the request has no text. */
krt_status unit_open(source_request request, unit **opened);

/* kernel.c */
void kernel_retain(krt_kernel *kernel);

/* unit.c. The device is open. */
krt_status unit_build(unit *self, krt_device *device, build **result, setback *why);
krt_status unit_instance(unit *self, krt_device *device, const char *name, instance **result, setback *why);
void unit_destroy(unit *self);

#endif
