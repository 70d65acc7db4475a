#include "fallback.h"

#include "discovery.h"
#include "errors.h"
#include "function.h"
#include "launcher.h"
#include "log.h"
#include "need.h"
#include "settings.h"
#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

/* A device that was passed over. */
typedef struct detour {
    struct detour *next;
    failed_try failed;
    bool was_tried; /* False if an earlier call's refusal was taken on trust. */
    char message[];
} detour;

typedef struct search {
    itinerary plan;
    detour *detours;
    krt_device *last; /* Where the task ended, if it has. */
    krt_status status;
    bool used_last_resort;
} search;

/* The first candidate, once it has worked. Most calls need look no further. */
static _Atomic(krt_device *) favourite;

/* Under KRT_LIMITS, what would not fit on the imitated device must fail. */
static bool lets_work_move(setback why)
{
    return imitated ? why == SETBACK_UNAVAILABLE : why != SETBACK_NONE;
}

static void end_search(search *state, krt_device *device, krt_status status)
{
    state->last = device;
    state->status = status;
}

static bool is_over(const search *state)
{
    return state->last || state->status != KRT_OK;
}

static void add_detour(search *state, const failed_try *failed, bool was_tried, const char *message)
{
    const size_t bytes = strlen(message) + 1;
    detour *added = malloc(sizeof *added + bytes);
    if (!added) {
        end_search(state, NULL, fail_no_memory());
        return;
    }
    added->next = NULL;
    added->failed = *failed;
    added->was_tried = was_tried;
    memcpy(added->message, message, bytes);
    detour **end = &state->detours;
    while (*end)
        end = &(*end)->next;
    *end = added;
}

static void pass_over(search *state, const failed_try *failed)
{
    if (failed->why == SETBACK_UNAVAILABLE)
        device_refuse(failed->device);
    add_detour(state, failed, true, krt_last_error());
}

static krt_status open_and_run(krt_device *device, device_task *task, void *context, setback *why)
{
    const krt_status status = device_open(device);
    if (status != KRT_OK && status != KRT_ERROR_OUT_OF_MEMORY)
        *why = SETBACK_UNAVAILABLE;
    return status == KRT_OK ? task(device, context, why) : status;
}

static void try_device(search *state, krt_device *device)
{
    failed_try outcome = {.device = device};
    outcome.status = open_and_run(device, state->plan.task, state->plan.context, &outcome.why);
    if (outcome.status == KRT_OK || !lets_work_move(outcome.why))
        end_search(state, device, outcome.status);
    else
        pass_over(state, &outcome);
}

static void consider(search *state, krt_device *device)
{
    for (const detour *each = state->detours; each; each = each->next)
        if (each->failed.device == device)
            return;
    if (!device->is_refused) {
        try_device(state, device);
        return;
    }
    krt_text refusal = {};
    device_add_refusal(device, &refusal);
    if (refusal.failed)
        end_search(state, NULL, fail_no_memory());
    else
        add_detour(state, &(failed_try){device, KRT_ERROR_DEVICE_UNAVAILABLE, SETBACK_UNAVAILABLE}, false,
                   refusal.data);
    krt_text_free(&refusal);
}

/* A backend that lacks its compiler ranks itself last, but runs precompiled code as fast as ever. */
static void consider_after_precompiled(search *state, krt_device *device)
{
    krt_device *native = NULL;
    objection against;
    if (state->plan.has_binaries && !state->plan.need && device->info.rank < KRT_RANK_NATIVE_CPU)
        state->status = next_able_device(precompiles, NULL, &native);
    if (native && !is_over(state) && native->owner->allowed && native->owner->preference <= device->owner->preference) {
        state->status = judge_device(native, NULL, &against);
        if (state->status == KRT_OK && !against.reason[0])
            consider(state, native);
    }
    if (!is_over(state))
        consider(state, device);
}

static void search_by_rank(search *state)
{
    krt_device *device = NULL;
    while (!is_over(state)) {
        objection against;
        state->status = next_device(device, &device);
        if (state->status != KRT_OK || !device)
            return;
        state->status = judge_device(device, state->plan.need, &against);
        if (state->status == KRT_OK && !against.reason[0])
            consider_after_precompiled(state, device);
    }
}

static void search_by_score(search *state)
{
    standing *standings = NULL;
    size_t count = 0;
    state->status = rank_devices(state->plan.need, &standings, &count);
    for (size_t i = 0; i < count && !is_over(state); i++)
        if (!standings[i].against.reason[0])
            consider_after_precompiled(state, standings[i].device);
    free(standings);
}

static void search_in_order(search *state)
{
    for (size_t i = 0; i < state->plan.device_count && !is_over(state); i++)
        consider(state, state->plan.devices[i]);
}

/* With nothing else left, a device that failed in an earlier call gets another chance. */
static void retry_refused(search *state)
{
    for (detour **link = &state->detours; *link && !is_over(state);) {
        detour *each = *link;
        if (each->was_tried) {
            link = &each->next;
            continue;
        }
        krt_device *device = each->failed.device;
        *link = each->next;
        free(each);
        device->is_refused = false;
        try_device(state, device);
    }
}

static void try_last_resort(search *state)
{
    krt_device *host = NULL;
    setback why = SETBACK_NONE;
    state->status = next_able_device(runs_functions, NULL, &host);
    if (state->status != KRT_OK || !host || !host->owner->allowed)
        return;
    state->used_last_resort = true;
    end_search(state, host, state->plan.last_resort(host, state->plan.context, &why));
}

static void warn_of_hidden_gpu(const char *backend, const rejection *rejected, void *context)
{
    const krt_device *used = context;
    if (rejected->hides_gpu)
        log_message(KRT_LOG_WARN, "using " DEVICE_FORMAT ", not a GPU. %s: %.*s; %s%s", DEVICE_NAMES(used), backend,
                    (int)strcspn(rejected->reason, "\n"), rejected->reason, rejected->fix[0] ? "fix: " : "",
                    rejected->fix[0] ? rejected->fix : "run `krt doctor`");
}

static void report(const search *state)
{
    static atomic_bool has_started;
    for (const detour *each = state->detours; each && logs(KRT_LOG_WARN); each = each->next) {
        const uintptr_t cause[] = {(uintptr_t)each->failed.device, each->failed.why, state->used_last_resort};
        if (is_new_warning(krt_hash((krt_key){}, cause, sizeof cause)))
            log_message(KRT_LOG_WARN, "using %s" DEVICE_FORMAT " instead of " DEVICE_FORMAT ": %s",
                        state->used_last_resort ? "a C function on " : "", DEVICE_NAMES(state->last),
                        DEVICE_NAMES(each->failed.device), each->message);
    }
    const krt_need *need = state->plan.need;
    const bool asked_for_it = state->plan.devices || (need && (need->kind || need->backend || need->score));
    if (asked_for_it || atomic_exchange(&has_started, true))
        return;
    log_message(KRT_LOG_INFO, "chose " DEVICE_FORMAT, DEVICE_NAMES(state->last));
    if (state->last->info.kind == KRT_KIND_CPU && !settings.device && logs(KRT_LOG_WARN))
        visit_rejections(warn_of_hidden_gpu, state->last);
}

static krt_status fail_with_explanation(const krt_need *need)
{
    char *text = NULL;
    krt_status status = krt_explain(need, &text);
    if (status == KRT_OK)
        status = fail(KRT_ERROR_NO_DEVICE, "no device %s; each candidate and its fix:\n%.*s",
                      need ? "meets the need" : "is usable", (int)strlen(text) - 1, text);
    free(text);
    forget_empty_listings();
    return status;
}

static krt_status fail_with_detours(const detour *first)
{
    krt_text message = {};
    krt_text_add(&message, first->message);
    for (const detour *each = first->next; each; each = each->next)
        krt_text_printf(&message, "\nnor could " DEVICE_FORMAT " do it: %s", DEVICE_NAMES(each->failed.device),
                        each->message);
    return fail_with_text(first->failed.status, &message);
}

static krt_status finish_search(search *state)
{
    if (state->plan.devices)
        search_in_order(state);
    else if ((state->plan.need && state->plan.need->score) || local_rank() > 0)
        search_by_score(state);
    else
        search_by_rank(state);
    retry_refused(state);
    if (!is_over(state) && state->plan.last_resort)
        try_last_resort(state);

    if (!is_over(state)) {
        state->status = state->detours ? fail_with_detours(state->detours) : fail_with_explanation(state->plan.need);
    } else if (state->status == KRT_OK) {
        report(state);
        if (!state->plan.need && !state->detours && !state->plan.devices && !state->used_last_resort &&
            !state->plan.has_binaries)
            favourite = state->last;
    }
    while (state->detours) {
        detour *next = state->detours->next;
        free(state->detours);
        state->detours = next;
    }
    return state->status;
}

krt_status move_task(const failed_try *failed, const itinerary *plan)
{
    if (failed && !lets_work_move(failed->why))
        return failed->status;
    search state = {.plan = *plan};
    if (failed)
        pass_over(&state, failed);
    return finish_search(&state);
}

krt_status run_task(krt_device *device, device_task *task, void *context)
{
    const itinerary plan = {.task = task, .context = context};
    failed_try outcome = {.device = device ? device : favourite};
    if (!device && (!outcome.device || outcome.device->is_refused))
        return move_task(NULL, &plan);

    outcome.status = open_and_run(outcome.device, task, context, &outcome.why);
    if (outcome.status == KRT_OK || outcome.why == SETBACK_NONE)
        return outcome.status;
    if (!device)
        return move_task(&outcome, &plan);
    if (outcome.why == SETBACK_UNAVAILABLE)
        device_refuse(device);
    return outcome.status;
}

static krt_status take_device(krt_device *device, void *result, setback *why)
{
    *why = SETBACK_NONE;
    *(krt_device **)result = device;
    return KRT_OK;
}

krt_status krt_best(const krt_need *need, krt_device **device)
{
    if (!device)
        return fail_null("device");
    *device = NULL;
    if (!need)
        return run_task(NULL, take_device, (void *)device);
    return move_task(NULL, &(itinerary){.task = take_device, .context = (void *)device, .need = need});
}

const krt_info *krt_device_info(krt_device *device)
{
    return device || krt_best(NULL, &device) == KRT_OK ? &device->info : NULL;
}
