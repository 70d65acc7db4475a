/* unit_cache.c: the kernel cache in memory. It holds every unit in use, and the most recent of those that are not. */
#include "errors.h"
#include "support/hash.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS = 1024,
    MAX_IDLE_UNITS = 128,
    MAX_IDLE_SOURCE_BYTES = 32 << 20,
};

static unit *buckets[BUCKETS];
static unit *oldest_idle;
static unit *newest_idle;
static size_t idle_units;
static size_t idle_bytes;

static unit **link_to(krt_key key)
{
    unit **link = &buckets[key.low % BUCKETS];
    while (*link && !krt_key_equal((*link)->key, key))
        link = &(*link)->next_in_bucket;
    return link;
}

static void join_idle(unit *self)
{
    self->older = newest_idle;
    self->newer = NULL;
    *(newest_idle ? &newest_idle->newer : &oldest_idle) = self;
    newest_idle = self;
    idle_units++;
    idle_bytes += self->source.form.bytes;
}

static void leave_idle(unit *self)
{
    *(self->older ? &self->older->newer : &oldest_idle) = self->newer;
    *(self->newer ? &self->newer->older : &newest_idle) = self->older;
    idle_units--;
    idle_bytes -= self->source.form.bytes;
}

/* Gives a reference to the unit with this key. If there is none, adds and gives `fresh`, which may be NULL. */
static unit *find_or_add(krt_key key, unit *fresh)
{
    state_lock();
    unit **link = link_to(key);
    if (!*link)
        *link = fresh;
    else if ((*link)->references++ == 0)
        leave_idle(*link);
    unit *found = *link;
    state_unlock();
    return found;
}

static krt_key key_as_passed(const source_request *request)
{
    const char *path = request->path ? request->path : "";
    const krt_key kind = {request->embedded ? request->embedded->binary_count + 1 : 0, 0};
    return krt_hash_string(krt_hash_string(krt_hash(kind, request->text, request->bytes), request->options), path);
}

krt_status unit_acquire(const source_request *request, unit **acquired)
{
    /* A source without includes is known by what the caller passed, with no need to scan it again. */
    const krt_key as_passed = key_as_passed(request);
    *acquired = find_or_add(as_passed, NULL);
    if (*acquired)
        return KRT_OK;

    unit *fresh = calloc(1, sizeof *fresh);
    const krt_status status = fresh ? source_prepare(request, &fresh->source) : fail_no_memory();
    if (status != KRT_OK) {
        free(fresh);
        return status;
    }
    fresh->references = 1;
    fresh->key = fresh->source.has_includes ? fresh->source.form.key : as_passed;
    *acquired = fresh->source.form.cacheable ? find_or_add(fresh->key, fresh) : fresh;
    if (*acquired != fresh)
        unit_destroy(fresh);
    return KRT_OK;
}

void unit_retain(unit *held)
{
    held->references++;
}

/* Takes a unit out of the table, and chains it before `rest` for destruction. */
static unit *evict(unit *self, unit *rest)
{
    if (self->source.form.cacheable)
        *link_to(self->key) = self->next_in_bucket;
    self->next_in_bucket = rest;
    return self;
}

void unit_release(unit *held)
{
    for (size_t count = held->references; count > 1;)
        if (atomic_compare_exchange_weak(&held->references, &count, count - 1))
            return;
    unit *evicted = NULL;
    state_lock();
    if (--held->references == 0) {
        if (held->source.form.cacheable && held->builds)
            join_idle(held);
        else
            evicted = evict(held, NULL);
    }
    while (idle_units > MAX_IDLE_UNITS || (idle_units > 1 && idle_bytes > MAX_IDLE_SOURCE_BYTES)) {
        unit *oldest = oldest_idle;
        leave_idle(oldest);
        evicted = evict(oldest, evicted);
    }
    state_unlock();

    while (evicted) {
        unit *next = evicted->next_in_bucket;
        unit_destroy(evicted);
        evicted = next;
    }
}
