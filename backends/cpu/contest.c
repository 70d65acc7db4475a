#include "contest.h"

/* Long enough for the caches and the branch predictor to learn, and for idle vector units to power up. */
#define PHASE_NS 25000.0
/* A round that could lose more than this is paid for in advance, by a rest. */
#define CHEAP_NS 1e6
#define FEARED_SLOWDOWN 8.0
#define WINNING_SHARE 0.9
#define WINS_NEEDED 3u
/* A rest takes this many times as long as the rival's part of a round, and twice that after each further loss. */
#define SHORTEST_REST 16u
#define MAX_DOUBLINGS 6u

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

contest_turn contest_next(const contest *c, const contest_work *work)
{
    const uint32_t leader = atomic_load_explicit(&c->leader, memory_order_relaxed);
    if (c->phase == CONTEST_RESTING)
        return (contest_turn){leader, work->tasks, false};
    const uint32_t form = c->phase == CONTEST_TIMING_LEADER ? leader : 1 - leader;
    /* The work may have changed since either form was timed, so each turn at most doubles the phase's work so far. */
    const double items = c->ns > 0 ? smaller(c->items, (PHASE_NS - c->ns) * c->items / c->ns) : 0;
    const double multiples = smaller(items / work->items_per_task, work->tasks) / work->multiple;
    return (contest_turn){form, (uint32_t)smaller(((uint32_t)multiples + 1.0) * work->multiple, work->tasks), true};
}

static void enter(contest *c, contest_phase phase)
{
    c->phase = phase;
    c->ns = c->items = 0;
}

static void rest(contest *c, double at_stake_ns)
{
    enter(c, CONTEST_RESTING);
    c->items = at_stake_ns * (SHORTEST_REST << c->losses) / c->leader_ns_per_item;
    c->paid = true;
}

static void challenge(contest *c)
{
    const double at_stake_ns = 2 * FEARED_SLOWDOWN * c->ns;
    c->leader_ns_per_item = c->ns / c->items;
    if (at_stake_ns > CHEAP_NS && !c->paid)
        rest(c, at_stake_ns);
    else
        enter(c, CONTEST_WARMING_UP);
}

static void judge(contest *c)
{
    const bool won = c->ns / c->items < WINNING_SHARE * c->leader_ns_per_item;
    c->wins = won ? c->wins + 1 : 0;
    if (won && c->wins < WINS_NEEDED) {
        enter(c, CONTEST_TIMING_LEADER);
        return;
    }
    if (won) {
        atomic_fetch_xor_explicit(&c->leader, 1, memory_order_relaxed);
        c->leader_ns_per_item = c->ns / c->items;
        c->wins = c->losses = 0;
    }
    rest(c, 2 * c->ns);
    c->losses += !won && c->losses < MAX_DOUBLINGS;
}

void contest_record(contest *c, const contest_work *work, contest_turn turn, double ns)
{
    const double items = turn.tasks * work->items_per_task;
    if (c->phase == CONTEST_RESTING) {
        c->items -= items;
        if (c->items <= 0)
            enter(c, CONTEST_TIMING_LEADER);
        return;
    }
    c->items += items;
    c->ns += ns;
    if (c->ns < PHASE_NS)
        return;
    if (c->phase == CONTEST_TIMING_LEADER)
        challenge(c);
    else if (c->phase == CONTEST_WARMING_UP)
        enter(c, CONTEST_TIMING_RIVAL);
    else
        judge(c);
}
