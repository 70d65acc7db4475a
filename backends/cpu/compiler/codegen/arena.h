/* arena.h: memory that lasts for one compilation, with the list and the map that live in it. */
#ifndef KRT_CODEGEN_ARENA_H
#define KRT_CODEGEN_ARENA_H

#include <stddef.h>
#include <stdint.h>

typedef struct arena {
    struct arena_chunk *newest;
    size_t used;
    size_t capacity;
} arena;

/* Zeroed memory. Like LLVM, ends the compiler process when there is none, which the backend reports. */
void *arena_take(arena *from, size_t count, size_t size);
void arena_free(arena *all);
#define ARENA_NEW(from, type, count) ((type *)arena_take((from), (count), sizeof(type)))

typedef struct pointer_list {
    void **items;
    uint32_t count;
    uint32_t capacity;
} pointer_list;

void list_push(arena *from, pointer_list *list, void *item);

typedef struct pointer_map {
    struct map_entry *entries;
    uint32_t count;
    uint32_t capacity;
} pointer_map;

/* NULL for a key that is not there. */
void *map_get(const pointer_map *map, const void *key);
void map_put(arena *from, pointer_map *map, const void *key, void *value);

#endif
