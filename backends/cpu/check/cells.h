/*
 * cells.h: one word of history for each granule of shared memory, which is enough to tell a race.
 *
 * Work-items run in turn and groups run in turn, so an earlier access is ordered before the current one only if it is
 * the same work-item's, or from an earlier phase of the same group. From the top, a cell has:
 *
 *     stamp   of the first access in the latest phase; an earlier group's stamp stays for good
 *     site    of that work-item's last write, or else of its read
 *     many    another work-item came in the same phase
 *     recent  the kinds of access in that phase
 *     ever    the kinds of access so far
 */
#ifndef KRT_CHECK_CELLS_H
#define KRT_CHECK_CELLS_H

#include "abi.h"

#define CELL_EVER UINT64_C(0xf)
#define CELL_RECENT_SHIFT 4
#define CELL_MANY UINT64_C(0x100)
#define CELL_SITE_SHIFT 9
#define CELL_UNKNOWN_SITE 0x7fffu
#define CELL_STAMP_SHIFT 24
#define CELL_MAX_STAMP (UINT64_MAX >> CELL_STAMP_SHIFT)

typedef struct cell_change {
    uint64_t next;
    uint32_t conflicts; /* The kinds of earlier access that this one races with. */
    bool was_written;
} cell_change;

static inline uint32_t conflicting_kinds(uint32_t kind)
{
    switch (kind) {
    case CHECK_READ:
        return CHECK_MODIFIES;
    case CHECK_POLL:
        return CHECK_WRITE;
    case CHECK_ATOMIC:
        return CHECK_READ | CHECK_WRITE;
    default:
        return CHECK_READ | CHECK_POLL | CHECK_MODIFIES;
    }
}

static inline uint32_t cell_site(uint64_t cell)
{
    return (uint32_t)(cell >> CELL_SITE_SHIFT) & CELL_UNKNOWN_SITE;
}

[[gnu::always_inline]] static inline cell_change change_cell(uint64_t cell, const check_clock *clock, uint64_t item,
                                                             uint32_t kind, uint32_t site, bool is_local)
{
    const uint64_t stamp = cell >> CELL_STAMP_SHIFT, own_stamp = clock->phase + item;
    const uint64_t kinds = kind | kind << CELL_RECENT_SHIFT;
    const uint64_t own = own_stamp << CELL_STAMP_SHIFT | kinds |
                         (uint64_t)(site < CELL_UNKNOWN_SITE ? site : CELL_UNKNOWN_SITE) << CELL_SITE_SHIFT;
    const bool was_written = cell & CHECK_MODIFIES;
    if (stamp >= clock->phase) {
        if (stamp != own_stamp || (cell & CELL_MANY))
            return (cell_change){cell | CELL_MANY | kinds,
                                 (uint32_t)(cell >> CELL_RECENT_SHIFT) & conflicting_kinds(kind), was_written};
        return (cell_change){kind & CHECK_MODIFIES ? own | (cell & (CELL_MANY - 1)) : cell | kinds, 0, was_written};
    }
    if (stamp >= clock->group)
        return (cell_change){own | (cell & CELL_EVER), 0, was_written};
    if (is_local || cell == 0)
        return (cell_change){own, 0, false};
    return (cell_change){cell | kind, (uint32_t)cell & conflicting_kinds(kind), was_written};
}

#endif
