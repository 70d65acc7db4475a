/*
 * line.h: the order in which calls get at a buffer once a job is involved.
 *
 * A call joins the lines of all its buffers at once, so all lines agree on who is first and nobody waits in a circle.
 * Readers go together, and so do the runs of one job, which keeps its own order. A call that finds every line empty
 * need not join: whatever joins later was not made after it.
 */
#ifndef KRT_CORE_LINE_H
#define KRT_CORE_LINE_H

#include "sync.h"

#include <krt/krt.h>
#include <sys/queue.h>

typedef struct turn turn;

typedef struct buffer_use {
    krt_buffer *buffer;
    bool writes;
    turn *owner;
    STAILQ_ENTRY(buffer_use) behind;
} buffer_use;

/* One call's place in the line of each of its buffers. */
struct turn {
    buffer_use *uses;
    size_t count;
    void *party;                   /* The job, or else the turn itself. */
    void (*on_ready)(void *wakes); /* Called under the state lock, once a turn that had to wait need not. */
    void *wakes;
    size_t waiting;
};

/* Under the state lock, but for reading `length`. Empty when zeroed. */
typedef struct line {
    atomic_size_t length; /* Those that wait, and those that were let in. */
    unsigned generation;
    STAILQ_HEAD(, buffer_use) waiting;
    size_t inside;
    bool has_writer;
    void *party;    /* Of all those inside, or NULL. */
    bool is_closed; /* The buffer was released, and goes with its last user. */
} line;

/* Adds to a list with room for it. The list names each buffer once, by address: the order in which they are locked. */
size_t add_use(buffer_use *uses, size_t count, krt_buffer *buffer, bool writes);

/* Needs the state lock. */
void turn_join(turn *self);

/* Joins, and waits until it is this call's turn. */
void turn_take(turn *self);
void turn_leave(turn *self);

/* The halves of turn_leave. The first needs the state lock; the second, without it, destroys released buffers. */
void turn_step_out(turn *self);
void turn_clean_up(const turn *self);

/* Closes the line. True if nobody is in it, so the caller destroys the buffer. */
bool line_close(line *self);

#endif
