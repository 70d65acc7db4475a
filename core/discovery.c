#include "discovery.h"

#include "disk_cache.h"
#include "errors.h"
#include "imitation.h"
#include "launcher.h"
#include "log.h"
#include "range.h"
#include "settings.h"

#include <stdlib.h>
#include <string.h>

static const krt_host host = {
    .settings = &settings,
    .fail = fail_for_backend,
    .last_error = krt_last_error,
    .log = log_message,
    .logs = logs,
    .cache_load = disk_cache_load,
    .cache_store = disk_cache_store,
    .choose_local = choose_local,
    .node_processes = node_processes,
};

/* What krt_devices gave out. An older list stays valid, so it is kept. */
typedef struct device_list {
    struct device_list *older;
    size_t count;
    krt_device *devices[];
} device_list;

static device_list *newest_list;

/* One zeroed block with copies of the strings after its first `bytes`. Points each string at its copy. */
static void *allocate_with_strings(size_t bytes, const char **const *strings, size_t count)
{
    size_t total = bytes;
    for (size_t i = 0; i < count; i++) {
        if (!*strings[i])
            *strings[i] = "";
        total += strlen(*strings[i]) + 1;
    }
    char *block = calloc(1, total);
    for (size_t i = 0; block && i < count; i++) {
        const size_t size = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(block + bytes, *strings[i], size);
        bytes += size;
    }
    return block;
}

static void add_device(krt_sink *sink, const krt_info *reported, void *handle)
{
    listing *found = (listing *)sink;
    krt_info info = *reported;
    info.backend = found->owner->name;
    const char **const strings[] = {&info.name,           &info.vendor,     &info.version,
                                    &info.driver_version, &info.extensions, &info.detail};
    krt_device *device = allocate_with_strings(sizeof *device, strings, sizeof strings / sizeof *strings);
    if (!device) {
        found->out_of_memory = true;
        return;
    }
    device->info = info;
    if (imitated)
        apply_limits(&device->info);
    device->ops = found->owner->backend->ops;
    device->handle = handle;
    device->owner = found->owner;
    device->position = found->devices ? found->devices->position + 1 : 0;
    device->next = found->devices;
    found->devices = device;
}

static void add_rejection(krt_sink *sink, const krt_rejection *reported)
{
    listing *found = (listing *)sink;
    rejection copy = {.reason = reported->reason, .fix = reported->fix, .hides_gpu = reported->hides_gpu};
    rejection *added = allocate_with_strings(sizeof *added, (const char **const[]){&copy.reason, &copy.fix}, 2);
    if (!added) {
        found->out_of_memory = true;
        return;
    }
    *added = copy;
    rejection **end = &found->rejections;
    while (*end)
        end = &(*end)->next;
    *end = added;
}

static void free_devices(listing *found)
{
    while (found->devices) {
        krt_device *next = found->devices->next;
        free(found->devices);
        found->devices = next;
    }
}

static void free_listing(listing *found)
{
    if (!found)
        return;
    free_devices(found);
    while (found->rejections) {
        rejection *next = found->rejections->next;
        free(found->rejections);
        found->rejections = next;
    }
    free(found);
}

typedef krt_status listing_step(const krt_host *host, krt_sink *sink);

/* Runs each step that is not NULL. Only a lack of memory fails: anything else becomes a rejection. */
static krt_status collect(const plugin *owner, listing_step *first, listing_step *second, listing **result)
{
    listing *found = malloc(sizeof *found);
    if (!found)
        return fail_no_memory();
    *found = (listing){.sink = {add_device, add_rejection}, .owner = owner};

    krt_status status = first ? first(&host, &found->sink) : KRT_OK;
    if (status == KRT_OK && second)
        status = second(&host, &found->sink);
    if (status != KRT_OK)
        free_devices(found);
    if (status != KRT_OK && !found->rejections)
        add_rejection(&found->sink, &(krt_rejection){.reason = krt_last_error()});

    if (status == KRT_ERROR_OUT_OF_MEMORY || found->out_of_memory) {
        free_listing(found);
        return status == KRT_ERROR_OUT_OF_MEMORY ? status : fail_no_memory();
    }
    *result = found;
    return KRT_OK;
}

#define PREFER_LOWER(a, b)                                                                                             \
    if ((a) != (b))                                                                                                    \
    return (a) < (b)

static uint64_t throughput(const krt_info *info)
{
    return (uint64_t)info->compute_units * (info->clock_mhz ? info->clock_mhz : 1);
}

static bool ranks_before(const krt_device *a, const krt_device *b)
{
    PREFER_LOWER(a->owner->preference, b->owner->preference);
    PREFER_LOWER(b->info.rank, a->info.rank);
    PREFER_LOWER(throughput(&b->info), throughput(&a->info));
    PREFER_LOWER(b->info.global_memory_bytes, a->info.global_memory_bytes);
    PREFER_LOWER(b->info.fp64, a->info.fp64);
    PREFER_LOWER(a->owner->position, b->owner->position);
    return a->position < b->position;
}

static int64_t top_rank(const plugin *owner)
{
    return owner->backend->top_rank ? owner->backend->top_rank : INT64_MAX;
}

static bool may_match(const plugin *owner, size_t preference, int64_t rank)
{
    PREFER_LOWER(owner->preference, preference);
    return top_rank(owner) >= rank;
}

static krt_device *next_listed(const krt_device *previous)
{
    krt_device *best = NULL;
    for (const plugin *owner = first_plugin(); owner; owner = owner->next)
        for (krt_device *device = owner->found && owner->allowed ? owner->found->devices : NULL; device;
             device = device->next)
            if ((!previous || ranks_before(previous, device)) && (!best || ranks_before(device, best)))
                best = device;
    return best;
}

static plugin *most_promising_unlisted(void)
{
    plugin *best = NULL;
    for (plugin *owner = first_plugin(); owner; owner = owner->next)
        if (owner->allowed && owner->backend && !owner->found &&
            (!best || !may_match(best, owner->preference, top_rank(owner))))
            best = owner;
    return best;
}

static krt_status find_next(const krt_device *previous, krt_device **next)
{
    krt_status status = plugins_load();
    while (status == KRT_OK) {
        *next = next_listed(previous);
        plugin *rival = most_promising_unlisted();
        if (!rival || (*next && !may_match(rival, (*next)->owner->preference, (*next)->info.rank)))
            break;
        log_message(KRT_LOG_DEBUG, "asking %s for its devices", rival->name);
        status = collect(rival, rival->backend->probe, rival->backend->list_devices, &rival->found);
    }
    return status;
}

krt_status next_device(const krt_device *previous, krt_device **next)
{
    claim_take(&discovery);
    const krt_status status = find_next(previous, next);
    claim_drop(&discovery);
    return status;
}

krt_status start_up(void)
{
    claim_take(&discovery);
    const krt_status status = plugins_load();
    claim_drop(&discovery);
    return status;
}

krt_status next_able_device(ability *is_able, const krt_device *previous, krt_device **next)
{
    *next = NULL;
    claim_take(&discovery);
    krt_status status = plugins_load_all();
    for (plugin *owner = previous ? previous->owner->next : first_plugin(); owner && status == KRT_OK && !*next;
         owner = owner->next) {
        if (!owner->backend || !is_able(owner->backend->ops))
            continue;
        if (!owner->found)
            status = collect(owner, owner->backend->probe, owner->backend->list_devices, &owner->found);
        if (status == KRT_OK)
            *next = owner->found->devices;
    }
    claim_drop(&discovery);
    return *next ? device_open(*next) : status;
}

static krt_status update_list(void)
{
    size_t count = 0;
    krt_device *device = NULL;
    krt_status status = find_next(NULL, &device);
    for (; status == KRT_OK && device; count++)
        status = find_next(device, &device);
    if (status != KRT_OK || (newest_list && newest_list->count == count))
        return status;

    device_list *list = malloc(sizeof *list + count * sizeof(krt_device *));
    if (!list)
        return fail_no_memory();
    list->older = newest_list;
    list->count = count;
    for (size_t i = 0; i < count; i++)
        list->devices[i] = next_listed(i ? list->devices[i - 1] : NULL);
    newest_list = list;
    return KRT_OK;
}

krt_status krt_devices(krt_device *const **devices, size_t *count)
{
    if (!devices || !count)
        return fail_null(devices ? "count" : "devices");
    claim_take(&discovery);
    const krt_status status = update_list();
    *devices = status == KRT_OK ? newest_list->devices : NULL;
    *count = status == KRT_OK ? newest_list->count : 0;
    claim_drop(&discovery);
    return status;
}

void forget_empty_listings(void)
{
    claim_take(&discovery);
    for (plugin *owner = first_plugin(); owner; owner = owner->next) {
        listing *found = owner->found;
        listing *diagnosis = owner->diagnosis;
        if (!found || found->devices)
            continue;
        owner->found = NULL;
        owner->diagnosis = NULL;
        free_listing(found);
        free_listing(diagnosis);
    }
    claim_drop(&discovery);
}

static krt_status visit_plugin(plugin *owner, rejection_visitor *visit, void *context)
{
    if (!owner->allowed)
        visit(owner->name, &(rejection){.reason = "KRT_BACKEND leaves it out", .fix = ""}, context);
    else if (owner->problem)
        visit(owner->name, &(rejection){.reason = owner->problem, .fix = owner->fix}, context);
    if (!owner->found || !owner->allowed)
        return KRT_OK;

    if (!owner->diagnosis) {
        const krt_status status = collect(owner, owner->backend->diagnose, NULL, &owner->diagnosis);
        if (status != KRT_OK)
            return status;
    }
    for (const rejection *each = owner->found->rejections; each; each = each->next)
        visit(owner->name, each, context);
    for (const rejection *each = owner->diagnosis->rejections; each; each = each->next)
        visit(owner->name, each, context);
    if (!owner->found->devices && !owner->found->rejections && !owner->diagnosis->rejections)
        visit(owner->name, &(rejection){.reason = "it found no devices", .fix = ""}, context);
    return KRT_OK;
}

krt_status visit_rejections(rejection_visitor *visit, void *context)
{
    claim_take(&discovery);
    krt_status status = plugins_load();
    for (plugin *owner = first_plugin(); owner && status == KRT_OK; owner = owner->next)
        status = visit_plugin(owner, visit, context);
    if (status == KRT_OK && !first_plugin())
        visit("plugins",
              &(rejection){.reason = "there are no backends in krt/ beside libkrt.so",
                           .fix = "reinstall KRT, or set KRT_PLUGIN_PATH"},
              context);
    claim_drop(&discovery);
    return status;
}
