/* guards.c: the code that goes into a checked kernel. The build turns it into bitcode; accesses.c inserts the calls. */
#include "check/cells.h"

#include <stddef.h>

#define GUARD(result, name, ...)                                                                                       \
    result name(__VA_ARGS__) __asm__("krt.check." #name);                                                              \
    result name(__VA_ARGS__)
#define RARELY(condition) __builtin_expect((condition), 0)

enum {
    LOCAL_FENCE = 1,
    GLOBAL_FENCE = 2
};

__attribute__((visibility("protected"))) check_state state __asm__(CHECK_STATE_SYMBOL);
extern check_object objects[] __asm__(CHECK_OBJECTS_SYMBOL);

[[gnu::const]] uint64_t global_id(uint32_t axis) __asm__("_Z13get_global_idj");
[[gnu::const]] uint64_t global_offset(uint32_t axis) __asm__("_Z17get_global_offsetj");
[[gnu::const]] uint64_t global_size(uint32_t axis) __asm__("_Z15get_global_sizej");
[[gnu::const]] uint64_t local_id(uint32_t axis) __asm__("_Z12get_local_idj");
[[gnu::const]] uint64_t local_size(uint32_t axis) __asm__("_Z14get_local_sizej");

GUARD(uint64_t, item_in_group, void)
{
    return (local_id(2) * local_size(1) + local_id(1)) * local_size(0) + local_id(0);
}

static uint64_t position(uint32_t axis)
{
    return global_id(axis) - global_offset(axis);
}

GUARD(uint64_t, item_in_range, void)
{
    return (position(2) * global_size(1) + position(1)) * global_size(0) + position(0);
}

/* For comparing pointers, since two arguments may be one array. */
GUARD(uint64_t, real_address, uint32_t object, uint64_t offset)
{
    return (uintptr_t)objects[object].data + offset;
}

GUARD(uint64_t, locate, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, uint32_t kind,
      uint32_t space, uint32_t alignment)
{
    const uint64_t limit = kind & CHECK_MODIFIES ? objects[object].writable_bytes : objects[object].readable_bytes;
    if (RARELY(offset > limit) || RARELY(bytes > limit - offset) || RARELY(offset & (alignment - 1))) {
        state.refuse_access(state.run, site, item, object, offset, bytes);
        unreachable();
    }
    const uint64_t address = (uintptr_t)objects[object].data + offset;
    return space == CHECK_PRIVATE ? address + item * objects[object].item_stride : address;
}

GUARD(void, subscript, uint32_t site, uint64_t item, uint32_t object, int64_t index, uint64_t length)
{
    if (RARELY((uint64_t)index >= length)) {
        state.refuse_subscript(state.run, site, item, object, index, length);
        unreachable();
    }
}

GUARD(uint32_t, equal, uint64_t first, uint64_t second, uint64_t bytes)
{
    return __builtin_memcmp((const void *)first, (const void *)second, bytes) == 0;
}

/* `same`: it writes the value that is already there. */
GUARD(void, track, uint32_t site, uint64_t item, uint32_t object, uint64_t offset, uint64_t bytes, uint32_t kind,
      uint32_t space, uint32_t uses_old_value, uint32_t same)
{
    const check_object *target = &objects[object];
    if (space == CHECK_GLOBAL && !(kind & CHECK_MODIFIES) && target->granule == 0)
        return;
    if (!RARELY(target->granule != bytes || (offset & (bytes - 1)))) {
        uint64_t *cell = &target->cells[offset / bytes];
        const cell_change change = change_cell(*cell, &state.clocks[space], item, kind, site, space == CHECK_LOCAL);
        if (!RARELY(change.conflicts || (uses_old_value && !change.was_written && target->starts_unwritten))) {
            *cell = change.next;
            return;
        }
    }
    state.track(state.run, site, item, object, offset, bytes, same);
}

/* Every work-item of a group must stop at the same site. The last one to do so starts the next phase. */
GUARD(void, stop, uint32_t site, uint64_t item, uint32_t fences)
{
    if (RARELY(state.stopped_items == 0)) {
        state.first_stop = site;
        state.first_stopped_item = item;
    } else if (RARELY(state.first_stop != site)) {
        state.refuse_stop(state.run, site, item);
        unreachable();
    }
    if (RARELY(++state.stopped_items == state.group_items)) {
        state.stopped_items = 0;
        state.clocks[CHECK_LOCAL].phase += fences & LOCAL_FENCE ? state.group_items : 0;
        state.clocks[CHECK_GLOBAL].phase += fences & GLOBAL_FENCE ? state.group_items : 0;
    }
}
