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

/* One kernel on one device. */
typedef struct instance {
    struct instance *next;
    const char *name;
    krt_device *device;
    void *handle;
    krt_signature signature;
} instance;

/* The source on one device. */
typedef struct build {
    struct build *next;
    krt_device *device;
    krt_built built;
    _Atomic(instance *) instances;
} build;

typedef struct unit unit;

struct krt_kernel {
    krt_kernel *next;
    krt_program *program;
    const char *name;
    _Atomic(const instance *) current;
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
    size_t references;
    unit *next_in_bucket;
    unit *older;
    unit *newer;
};

/* unit_cache.c */
krt_status unit_acquire(const char *path, const char *text, size_t bytes, const char *options, unit **acquired);
void unit_retain(unit *held);
void unit_release(unit *held);

/* unit.c. The device is open. */
krt_status unit_build(unit *self, krt_device *device, build **result, setback *why);
krt_status unit_instance(unit *self, krt_device *device, const char *name, const instance **result, setback *why);
void unit_destroy(unit *self);

#endif
