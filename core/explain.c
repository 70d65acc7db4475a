/* explain.c: every candidate's verdict, as a list and as text. */
#include "discovery.h"
#include "errors.h"
#include "launcher.h"
#include "need.h"

#include <stdlib.h>
#include <string.h>

enum {
    VERDICT_COLUMNS = 10,
    BACKEND_COLUMNS = 8,
};

/* The candidates so far, and three strings for each: backend, reason and fix. */
typedef struct verdicts {
    krt_text candidates;
    krt_text strings;
} verdicts;

static void add(verdicts *list, krt_verdict verdict, krt_device *device, const char *backend, const char *reason,
                const char *fix)
{
    const krt_candidate candidate = {.verdict = verdict, .device = device};
    krt_text_append(&list->candidates, &candidate, sizeof candidate);
    krt_text_append(&list->strings, backend, strlen(backend) + 1);
    krt_text_append(&list->strings, reason, strlen(reason) + 1);
    krt_text_append(&list->strings, fix, strlen(fix) + 1);
}

static void add_rejection(const char *backend, const rejection *rejected, void *list)
{
    add(list, KRT_REJECTED, NULL, backend, rejected->reason, rejected->fix);
}

/* The refusal is an error message, so its fix follows the last "; ". */
static void add_refused(verdicts *list, krt_device *device)
{
    krt_text message = {};
    device_add_refusal(device, &message);
    char *last = NULL;
    for (char *found = message.data ? strstr(message.data, "; ") : NULL; found; found = strstr(found + 1, "; "))
        last = found;
    if (last)
        *last = '\0';
    add(list, KRT_REJECTED, device, device->info.backend, krt_text_string(&message), last ? last + 2 : "");
    list->strings.failed |= message.failed;
    krt_text_free(&message);
}

static void add_usable(verdicts *list, const standing *self, const standing *chosen)
{
    const krt_device *device = self->device;
    const krt_device *winner = chosen->device;
    char *reason = NULL;
    if (self->score < chosen->score)
        reason = krt_format("the need's callback scores it %d, below %d", self->score, chosen->score);
    else if (device->owner->preference != winner->owner->preference)
        reason = krt_format("KRT_BACKEND prefers %s", winner->info.backend);
    else if (device->info.rank < winner->info.rank)
        reason =
            krt_format("ranks below %s", device->owner == winner->owner ? winner->info.name : winner->info.backend);
    else if (chosen->is_for_this_rank)
        reason = krt_format("is left to the other processes of this node; this one has local rank %u", local_rank());
    else
        reason = krt_format("ranks with %s, and is no more capable", winner->info.name);
    list->strings.failed |= !reason;
    add(list, KRT_USABLE, self->device, device->info.backend, reason ? reason : "", "");
    free(reason);
}

static bool qualifies(const standing *self)
{
    return !self->against.reason[0] && !self->device->is_refused;
}

/* Like krt_best, opens devices only until one works. Sets `chosen` to `count` if none does. */
static krt_status choose(const standing *standings, size_t count, size_t *chosen)
{
    for (*chosen = 0; *chosen < count; ++*chosen) {
        if (!qualifies(&standings[*chosen]))
            continue;
        const krt_status status = device_open(standings[*chosen].device);
        if (status == KRT_OK || status == KRT_ERROR_OUT_OF_MEMORY)
            return status;
        device_refuse(standings[*chosen].device);
        if (!standings[*chosen].device->is_refused)
            return fail_no_memory();
    }
    return KRT_OK;
}

static void add_devices(verdicts *list, standing *standings, size_t count, size_t chosen)
{
    if (chosen < count)
        add(list, KRT_CHOSEN, standings[chosen].device, standings[chosen].device->info.backend,
            chosen == 0 ? "ranks first" : "ranks first of those that are usable", "");
    for (size_t i = chosen + 1; i < count; i++) {
        if (qualifies(&standings[i])) {
            add_usable(list, &standings[i], &standings[chosen]);
            standings[i].device = NULL;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const standing *self = &standings[i];
        if (i == chosen || !self->device)
            continue;
        if (self->against.reason[0])
            add(list, KRT_REJECTED, self->device, self->device->info.backend, self->against.reason, self->against.fix);
        else
            add_refused(list, self->device);
    }
}

static const char *next_string(const char **cursor)
{
    const char *string = *cursor;
    *cursor += strlen(string) + 1;
    return string;
}

static krt_status join(verdicts *list, krt_candidate **candidates, size_t *count)
{
    const size_t table_bytes = list->candidates.length;
    krt_text_append(&list->candidates, list->strings.data, list->strings.length);
    char *block = list->strings.failed ? NULL : krt_text_take(&list->candidates);
    if (!block)
        return fail_no_memory();

    *candidates = (krt_candidate *)block;
    *count = table_bytes / sizeof **candidates;
    const char *cursor = block + table_bytes;
    for (size_t i = 0; i < *count; i++) {
        (*candidates)[i].backend = next_string(&cursor);
        (*candidates)[i].reason = next_string(&cursor);
        (*candidates)[i].fix = next_string(&cursor);
    }
    return KRT_OK;
}

krt_status krt_candidates(const krt_need *need, krt_candidate **candidates, size_t *count)
{
    if (!candidates || !count)
        return fail_null(candidates ? "count" : "candidates");
    *candidates = NULL;
    *count = 0;

    verdicts list = {};
    standing *standings = NULL;
    size_t device_count = 0;
    size_t chosen = 0;
    krt_status status = rank_devices(need, &standings, &device_count);
    if (status == KRT_OK)
        status = choose(standings, device_count, &chosen);
    if (status == KRT_OK) {
        add_devices(&list, standings, device_count, chosen);
        status = visit_rejections(add_rejection, &list);
    }
    if (status == KRT_OK)
        status = join(&list, candidates, count);
    free(standings);
    krt_text_free(&list.candidates);
    krt_text_free(&list.strings);
    return status;
}

static void add_lines(krt_text *text, const char *lines, int indent)
{
    for (;;) {
        const size_t length = strcspn(lines, "\n");
        krt_text_append(text, lines, length);
        krt_text_add(text, "\n");
        lines += length + (lines[length] == '\n');
        if (!*lines)
            return;
        krt_text_printf(text, "%*s", indent, "");
    }
}

static void describe(krt_text *text, const krt_candidate *candidate, int backend_columns)
{
    const int indent = VERDICT_COLUMNS + backend_columns;
    krt_text_printf(text, "%-*s%-*s", VERDICT_COLUMNS, krt_verdict_name(candidate->verdict), backend_columns,
                    candidate->backend);
    if (candidate->device) {
        const krt_info *info = &candidate->device->info;
        krt_text_printf(text, "%s%s%s: ", info->name, info->detail[0] ? ", " : "", info->detail);
    }
    add_lines(text, candidate->reason, indent);
    if (candidate->fix[0]) {
        krt_text_printf(text, "%*sfix: ", indent, "");
        add_lines(text, candidate->fix, indent + (int)strlen("fix: "));
    }
}

krt_status krt_explain(const krt_need *need, char **text)
{
    if (!text)
        return fail_null("text");
    *text = NULL;
    krt_candidate *candidates = NULL;
    size_t count = 0;
    const krt_status status = krt_candidates(need, &candidates, &count);
    if (status != KRT_OK)
        return status;

    size_t columns = BACKEND_COLUMNS;
    for (size_t i = 0; i < count; i++)
        if (strlen(candidates[i].backend) + 2 > columns)
            columns = strlen(candidates[i].backend) + 2;
    krt_text lines = {};
    for (size_t i = 0; i < count; i++)
        describe(&lines, &candidates[i], (int)columns);
    free(candidates);
    *text = krt_text_take(&lines);
    return *text ? KRT_OK : fail_no_memory();
}
