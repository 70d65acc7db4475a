/*
 * abi.h: what a checked kernel and the cpu backend share.
 *
 * In a checked kernel every array is an object with a number, and a pointer is that number above an offset. No such
 * pointer is a real address, so a kernel reaches memory only through a guard that knows the object's size.
 */
#ifndef KRT_CHECK_ABI_H
#define KRT_CHECK_ABI_H

#include <stdint.h>

/* The build option that keeps names and lines in a program. Its kernels are then compiled with checks. */
#define CHECK_OPTION "--check"

#define CHECK_STATE_SYMBOL "krt.check.state"
#define CHECK_OBJECTS_SYMBOL "krt.check.objects"
#define CHECK_TABLE_SYMBOL "krt.check.table"
#define CHECK_CONSTANTS_SYMBOL "krt.check.constants" /* For each variable, its address if it is constant. */

/* Object 0 is the null pointer's. One for each parameter follows, and then one for each variable. */
#define CHECK_OFFSET_BITS 48
#define CHECK_MAX_OBJECTS 65535u

typedef enum check_space {
    CHECK_GLOBAL,
    CHECK_LOCAL,
    CHECK_CONSTANT,
    CHECK_PRIVATE,
} check_space;

typedef enum check_kind {
    CHECK_READ = 1,
    CHECK_POLL = 2, /* A volatile read. It may watch a value that others change atomically. */
    CHECK_WRITE = 4,
    CHECK_ATOMIC = 8,
    CHECK_MODIFIES = CHECK_WRITE | CHECK_ATOMIC,
} check_kind;

/* A place in the source that touches memory or waits. Site 0 stands for returning from the kernel. */
typedef struct check_site {
    uint32_t file; /* An offset into the table. */
    uint32_t line;
    uint32_t alignment;
    uint8_t kind;
    uint8_t space;
    bool uses_old_value;
    bool copies_struct; /* So it also touches padding, and fields that the kernel never uses. */
} check_site;

typedef struct check_variable {
    uint64_t bytes;
    uint64_t element_bytes;
    uint64_t frame_offset; /* Of a private variable. */
    uint32_t name;         /* An offset into the table. */
    uint32_t space;
} check_variable;

/* Followed by the variables, the sites and the strings. */
typedef struct check_table {
    uint64_t frame_bytes; /* The private variables of one work-item. */
    uint32_t variable_count;
    uint32_t site_count;
    uint64_t has_barriers;
} check_table;

#define CHECK_GRANULE_UNDECIDED UINT32_MAX

typedef struct check_object {
    char *data;
    uint64_t readable_bytes;
    uint64_t writable_bytes;
    uint64_t item_stride; /* Between the copies of a private variable. 0 if work-items finish one by one. */
    uint64_t *cells;      /* One for each granule; see cells.h. */
    uint32_t granule;     /* In bytes. 0 if nothing can change the object, or only its own work-item can. */
    bool starts_unwritten;
} check_object;

/*
 * A phase lasts from one barrier to the next. An access is stamped with its phase's time plus the work-item's number
 * in the group, and each phase starts after every stamp so far. A kernel that ignores groups is one large group.
 */
typedef struct check_clock {
    uint64_t group;
    uint64_t phase;
} check_clock;

typedef struct check_state check_state;
struct check_state {
    check_clock clocks[2]; /* For CHECK_GLOBAL and CHECK_LOCAL, since a barrier may order only one of them. */
    uint64_t group_items;
    uint64_t stopped_items; /* At the end of this phase, so far. */
    uint64_t first_stopped_item;
    uint32_t first_stop;
    void *run;

    /* The backend's side of the guards. Only `track` returns. */
    void (*track)(void *run, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, bool same);
    void (*refuse_access)(void *run, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes);
    void (*refuse_subscript)(void *run, uint32_t site, uint64_t item, uint32_t object, int64_t index, uint64_t length);
    void (*refuse_stop)(void *run, uint32_t site, uint64_t item);
};

#endif
