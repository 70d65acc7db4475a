#include "need.h"

#include "errors.h"
#include "launcher.h"
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define RELAX_THE_NEED "ask for less in the krt_need"

[[gnu::format(printf, 3, 4)]] static void object(objection *against, const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(against->reason, sizeof against->reason, format, arguments);
    va_end(arguments);
    against->fix = fix;
}

/* A number past the last index is taken as a part of a name, as in KRT_DEVICE=4090. */
static krt_status judge_by_setting(const krt_device *device, objection *against)
{
    const char *wanted = settings.device;
    const bool is_number = wanted[strspn(wanted, "0123456789")] == '\0';
    const bool name_matches = strcasestr(device->info.name, wanted) != NULL;
    if (!is_number && name_matches)
        return KRT_OK;

    krt_device *const *devices = NULL;
    size_t count = 0;
    const krt_status status = krt_devices(&devices, &count);
    size_t index = 0;
    while (index < count && devices[index] != device)
        index++;
    const unsigned long long number = strtoull(wanted, NULL, 10);
    const bool is_index = is_number && (number < count || strlen(wanted) < 3);
    if (is_index ? number != index : !name_matches)
        object(against, "", "KRT_DEVICE=%.100s does not select it; KRT_DEVICE=%zu or a part of its name would", wanted,
               index);
    return status;
}

static bool has_extension(const krt_info *info, const char *wanted, size_t wanted_length)
{
    const char *name = NULL;
    size_t length = 0;
    for (const char *rest = info->extensions; next_item(&rest, " ", &name, &length);)
        if (length == wanted_length && memcmp(name, wanted, length) == 0)
            return true;
    return false;
}

static void judge_by_need(const krt_info *info, const krt_need *need, objection *against)
{
    const char *name = NULL;
    size_t length = 0;
    for (const char *rest = need->extensions; next_item(&rest, " ,", &name, &length);)
        if (!has_extension(info, name, length))
            object(against, RELAX_THE_NEED, "it lacks the extension %.*s", (int)length, name);
    if (need->alloc_bytes > info->max_alloc_bytes)
        object(against, RELAX_THE_NEED, "its largest allocation is %" PRIu64 " bytes, and %" PRIu64 " are needed",
               info->max_alloc_bytes, need->alloc_bytes);
    if (need->fp64 && !info->fp64)
        object(against, RELAX_THE_NEED, "it lacks fp64 (double precision)");
    if (need->kind && !(need->kind & info->kind))
        object(against, RELAX_THE_NEED, "its kind is %s, and the need is for another (%s)", krt_kind_name(info->kind),
               krt_kind_name((krt_device_kind)need->kind));
    if (need->backend && need->backend[0] && strcasecmp(need->backend, info->backend) != 0)
        object(against, "", "the need is for the backend %s", need->backend);
}

krt_status judge_device(const krt_device *device, const krt_need *need, objection *against)
{
    against->reason[0] = '\0';
    against->fix = "";
    if (need)
        judge_by_need(&device->info, need, against);
    return settings.device ? judge_by_setting(device, against) : KRT_OK;
}

bool meets_need(const krt_device *device, const krt_need *need)
{
    objection against = {};
    if (need)
        judge_by_need(&device->info, need, &against);
    return !against.reason[0] && !(need && need->score && need->score(&device->info, need->user) < 0);
}

static bool is_peer(const standing *self, const standing *best)
{
    return !self->against.reason[0] && self->score == best->score &&
           self->device->info.rank == best->device->info.rank &&
           self->device->owner->preference == best->device->owner->preference;
}

/* Deals the best GPUs out to the processes that a launcher put on this machine. */
static void rotate_by_local_rank(standing *sorted, size_t count)
{
    while (count > 0 && sorted->against.reason[0]) {
        sorted++;
        count--;
    }
    if (count == 0 || sorted->device->info.kind == KRT_KIND_CPU)
        return;
    size_t peers = 1;
    for (size_t i = 1; i < count; i++)
        peers += is_peer(&sorted[i], sorted);
    const size_t turns = local_rank() % peers;
    for (size_t turn = 0; turn < turns; turn++) {
        for (size_t i = 1, last = 0; i < count; i++) {
            if (!is_peer(&sorted[i], sorted))
                continue;
            const standing moved = sorted[last];
            sorted[last] = sorted[i];
            sorted[i] = moved;
            last = i;
        }
    }
    sorted->is_for_this_rank = peers > 1 && node_processes() > 1;
}

krt_status rank_devices(const krt_need *need, standing **standings, size_t *count)
{
    krt_device *const *devices = NULL;
    krt_status status = krt_devices(&devices, count);
    if (status != KRT_OK)
        return status;
    standing *sorted = calloc(*count + 1, sizeof *sorted);
    if (!sorted)
        return fail_no_memory();

    for (size_t i = 0; i < *count; i++) {
        standing next = {.device = devices[i]};
        status = judge_device(next.device, need, &next.against);
        if (status != KRT_OK) {
            free(sorted);
            return status;
        }
        if (need && need->score && !next.against.reason[0])
            next.score = need->score(&next.device->info, need->user);
        if (next.score < 0)
            object(&next.against, "", "the need's score callback vetoed it");

        size_t place = i;
        for (; place > 0 && sorted[place - 1].score < next.score; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = next;
    }
    rotate_by_local_rank(sorted, *count);
    *standings = sorted;
    return KRT_OK;
}
