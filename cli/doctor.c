/*
 * doctor.c: `krt doctor`.
 *
 * Each device first runs a kernel in a child process. One that fails there is vetoed, so that this process never
 * opens it, and its verdict tells what happened to the child.
 */
#include "cli.h"
#include "support/child.h"
#include "support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define TRIAL_SECONDS 20u
#define INDENT "                  "

typedef struct trial {
    const krt_info *info;
    krt_text problem; /* Empty if it passed. */
    const char *fix;
} trial;

typedef struct trials {
    trial *list;
    size_t count;
} trials;

static void describe_death(const krt_child_result *child, int error, krt_text *problem)
{
    if (error == ETIMEDOUT) {
        krt_text_printf(problem, "a test kernel did not finish in %u seconds", TRIAL_SECONDS);
    } else {
        krt_text_add(problem, "the process that ran a test kernel ");
        krt_child_describe(child->status, problem);
    }
    size_t length = child->errors.length;
    while (length && child->errors.data[length - 1] == '\n')
        length--;
    if (length)
        krt_text_printf(problem, "\n%.*s", (int)length, child->errors.data);
    krt_text_add(problem, "; " TRIAL_FIX);
}

/* An error message has its fix after the last "; ". */
static void split_off_fix(trial *self)
{
    char *last = NULL;
    for (char *found = self->problem.data; found && (found = strstr(found, "; ")); found++)
        last = found;
    if (last)
        *last = '\0';
    self->fix = last ? last + 2 : "";
}

/* The child starts only this device's backend, or another's hanging driver would use up its time. */
static int run_trial(const trials *all, trial *self)
{
    size_t index = 0;
    for (const trial *earlier = all->list; earlier < self; earlier++)
        index += strcmp(earlier->info->backend, self->info->backend) == 0;
    char number[24];
    snprintf(number, sizeof number, "%zu", index);
    const char *const arguments[] = {"/proc/self/exe", TRIAL_COMMAND,       number,
                                     self->info->name, self->info->backend, NULL};
    krt_child_result child;
    const int error = krt_child_run(arguments, NULL, krt_deadline_in_ms(TRIAL_SECONDS * 1000), &child);
    const char *verdict = memmem(krt_text_string(&child.output), child.output.length, TRIAL_MARK, strlen(TRIAL_MARK));
    if (verdict)
        krt_text_add(&self->problem, verdict + strlen(TRIAL_MARK));
    else
        describe_death(&child, error, &self->problem);
    krt_child_result_free(&child);
    split_off_fix(self);
    if (self->problem.failed || (error && error != ETIMEDOUT))
        return fail("cannot try %s in a child process: %s", self->info->name, krt_errno_text(error ? error : ENOMEM));
    return 0;
}

static const trial *failed_trial(const trials *all, const krt_info *info)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->list[i].info == info && all->list[i].problem.length)
            return &all->list[i];
    return NULL;
}

static int veto_failures(const krt_info *info, void *all)
{
    return failed_trial(all, info) ? -1 : 0;
}

static void print_lines(const char *text)
{
    for (; *text; text++)
        *text == '\n' ? fputs("\n" INDENT, stdout) : putchar(*text);
    putchar('\n');
}

static void print_candidate(const krt_candidate *candidate)
{
    printf("%-9s %-7s ", krt_verdict_name(candidate->verdict), candidate->backend);
    if (candidate->device) {
        const krt_info *info = krt_device_info(candidate->device);
        printf("%s%s%s: ", info->name, *info->detail ? ", " : "", info->detail);
    }
    print_lines(candidate->reason);
    if (*candidate->fix) {
        fputs(INDENT "fix: ", stdout);
        print_lines(candidate->fix);
    }
}

static int print_as_json(const krt_candidate *candidates, size_t count, bool usable)
{
    json_t *list = json_array();
    for (const krt_candidate *each = candidates; each < candidates + count; each++) {
        json_t *device = each->device ? json_text(krt_device_info(each->device)->name) : json_null();
        if (json_array_append_new(list, json_pack("{ss so so so so}", "verdict", krt_verdict_name(each->verdict),
                                                  "backend", json_text(each->backend), "device", device, "reason",
                                                  json_text(each->reason), "fix", json_text(each->fix))) != 0)
            return fail("out of memory");
    }
    return print_json(json_pack("{sb so}", "ok", usable, "candidates", list));
}

static int fail_early(bool json)
{
    if (json)
        print_json(json_pack("{sb s[] so}", "ok", false, "candidates", "error", json_text(krt_last_error())));
    return fail("%s", krt_last_error());
}

static int report(trials *all, bool json)
{
    krt_candidate *candidates;
    size_t count;
    if (krt_candidates(&(krt_need){.score = veto_failures, .user = all}, &candidates, &count) != KRT_OK)
        return fail_early(json);
    for (size_t i = 0; i < count; i++) {
        const trial *failed = candidates[i].device ? failed_trial(all, krt_device_info(candidates[i].device)) : NULL;
        if (failed) {
            candidates[i].reason = failed->problem.data;
            candidates[i].fix = failed->fix;
        }
        if (!json)
            print_candidate(&candidates[i]);
    }
    const bool usable = count && candidates[0].verdict == KRT_CHOSEN;
    const int status = json ? print_as_json(candidates, count, usable) : 0;
    free(candidates);
    return usable ? status : fail("no device that KRT may use can run a kernel");
}

int command_doctor(int argc, char **argv)
{
    bool json;
    krt_device *const *devices;
    trials all;
    if (parse_json_option(argc, argv, &json))
        return EXIT_USAGE;
    /* The report says all that a warning would. */
    krt_set_log_level(KRT_LOG_ERROR);
    if (krt_configure(&(krt_settings){.probe_again = true}) != KRT_OK || krt_devices(&devices, &all.count) != KRT_OK)
        return fail_early(json);
    all.list = calloc(all.count + 1, sizeof *all.list);
    if (!all.list)
        return fail("out of memory");
    int status = 0;
    for (size_t i = 0; i < all.count && status == 0; i++) {
        all.list[i].info = krt_device_info(devices[i]);
        status = run_trial(&all, &all.list[i]);
    }
    if (status == 0)
        status = report(&all, json);
    for (size_t i = 0; i < all.count; i++)
        krt_text_free(&all.list[i].problem);
    free(all.list);
    return status;
}
