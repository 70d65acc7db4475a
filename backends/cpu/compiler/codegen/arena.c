#include "arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES ((size_t)256 << 10)

struct arena_chunk {
    struct arena_chunk *older;
    max_align_t bytes[];
};

struct map_entry {
    const void *key;
    void *value;
};

void *arena_take(arena *from, size_t count, size_t size)
{
    const size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!from->newest || bytes > from->capacity - from->used) {
        const size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        struct arena_chunk *chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk) {
            (void)fputs("out of memory\n", stderr);
            abort();
        }
        chunk->older = from->newest;
        *from = (arena){.newest = chunk, .capacity = capacity};
    }
    void *taken = (char *)from->newest->bytes + from->used;
    from->used += bytes;
    return taken;
}

void arena_free(arena *all)
{
    while (all->newest) {
        struct arena_chunk *older = all->newest->older;
        free(all->newest);
        all->newest = older;
    }
}

void list_push(arena *from, pointer_list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 8;
        void **items = ARENA_NEW(from, void *, list->capacity);
        for (uint32_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
}

static struct map_entry *find_entry(const pointer_map *map, const void *key)
{
    uint32_t at = (uint32_t)(((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
    for (;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

void *map_get(const pointer_map *map, const void *key)
{
    return map->count ? find_entry(map, key)->value : NULL;
}

void map_put(arena *from, pointer_map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity) {
        const pointer_map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 64;
        map->entries = ARENA_NEW(from, struct map_entry, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    struct map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}
