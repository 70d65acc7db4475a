/*
 * contest.h: find out which of a kernel's two forms is faster, by timing them on the work that has to be done anyway.
 *
 * Now and then one thread holds a round: it times the leader, warms the other form up, and times that. A few wins in a
 * row change the lead. A round may span launches, so small ones take part too.
 */
#ifndef KRT_CPU_CONTEST_H
#define KRT_CPU_CONTEST_H

#include <stdatomic.h>
#include <stdint.h>

typedef enum contest_phase {
    CONTEST_TIMING_LEADER,
    CONTEST_WARMING_UP,
    CONTEST_TIMING_RIVAL,
    CONTEST_RESTING,
} contest_phase;

/* Starts as all zeros. Any thread may read the leader; the rest is for the one that has set `taken`. */
typedef struct contest {
    _Atomic uint32_t leader;
    atomic_bool taken;
    contest_phase phase;
    uint32_t wins, losses; /* Of the rival, in a row. */
    bool paid;             /* A rest has made up in advance for what the rival may lose. */
    double ns, items;      /* So far in this phase. While resting, the items that are left. */
    double leader_ns_per_item;
} contest;

/* The tasks that a thread has claimed. */
typedef struct contest_work {
    uint32_t tasks;
    uint32_t multiple; /* Fewer tasks than this would put a form at a disadvantage. */
    double items_per_task;
} contest_work;

typedef struct contest_turn {
    uint32_t form;
    uint32_t tasks;
    bool timed;
} contest_turn;

/* What to do with the first of the tasks. */
contest_turn contest_next(const contest *c, const contest_work *work);
/* `ns` counts only if the turn was timed. */
void contest_record(contest *c, const contest_work *work, contest_turn turn, double ns);

#endif
