#include "trace.h"

#include "errors.h"
#include "log.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["
#define CLOSING "\n]}\n"
#define PROCESS_ID "%p"

atomic_bool has_trace;

/* Under `writing`. */
static claim writing;
static const char *path_pattern;
static unsigned generation;
static int file = -1;
static struct stat identity;
static off_t events_end;

/* A daemon closes every descriptor, and the number may then come to mean one of its own files. */
static bool is_still_open(void)
{
    struct stat now;
    if (fstat(file, &now) != 0 || now.st_dev != identity.st_dev || now.st_ino != identity.st_ino)
        file = -1;
    return file >= 0;
}

/* Each write ends the document, and the next one goes over that ending. */
static int append(const char *text)
{
    if (lseek(file, events_end, SEEK_SET) < 0)
        return errno;
    const int error = krt_write_all(file, text, strlen(text));
    if (!error)
        events_end += (off_t)(strlen(text) - strlen(CLOSING));
    return error;
}

/* EWOULDBLOCK if another process is tracing to that file. */
static int take_file(bool adds_process_id)
{
    krt_text path = {};
    const char *rest = path_pattern;
    for (const char *mark; (mark = strstr(rest, PROCESS_ID)); rest = mark + strlen(PROCESS_ID))
        krt_text_printf(&path, "%.*s%d", (int)(mark - rest), rest, (int)getpid());
    krt_text_add(&path, rest);
    if (adds_process_id && rest == path_pattern)
        krt_text_printf(&path, ".%d.json", (int)getpid());
    if (is_still_open())
        close(file);
    file = path.failed ? -1 : open(path.data, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    int error = path.failed ? ENOMEM : 0;
    if (!error && (file < 0 || (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
                   ftruncate(file, 0) != 0 || fstat(file, &identity) != 0))
        error = errno;
    krt_text_free(&path);
    return error;
}

static int start_file(void)
{
    const bool is_forked = generation != 0 && generation != process_generation();
    int error = take_file(is_forked);
    if (error == EWOULDBLOCK)
        error = take_file(true);
    generation = process_generation();
    events_end = 0;
    return error ? error : append(OPENING CLOSING);
}

krt_status trace_open(const char *pattern)
{
    claim_take(&writing);
    path_pattern = pattern;
    const int error = start_file();
    has_trace = !error;
    claim_drop(&writing);
    if (error == ENOMEM)
        return fail_no_memory();
    if (error)
        return fail(KRT_ERROR_INVALID_SETTING,
                    "KRT_TRACE=%s cannot be written: %s; name a plain file in a folder that exists and is writable",
                    pattern, krt_errno_text(error));
    return KRT_OK;
}

/* JSON is UTF-8, which a path need not be. */
static json_t *text_or_mark(const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_string("(not UTF-8)");
}

static int write_event(const char *event)
{
    int error = generation == process_generation() ? 0 : start_file();
    if (!error && !is_still_open())
        error = EBADF;
    if (error || !has_trace)
        return error;
    krt_text text = {};
    krt_text_printf(&text, "%s\n%s" CLOSING, events_end > (off_t)strlen(OPENING) ? "," : "", event);
    error = text.failed ? 0 : append(text.data);
    krt_text_free(&text);
    /* The ending goes where there was room for it before. */
    if (error && pwrite(file, CLOSING, strlen(CLOSING), events_end) > 0)
        return ftruncate(file, events_end + (off_t)strlen(CLOSING)) == 0 ? error : errno;
    return error;
}

void trace_span(const char *category, const char *name, const krt_device *device, uint64_t start, uint64_t ns,
                uint64_t bytes)
{
    if (!is_tracing())
        return;
    json_t *event = json_pack("{ss ss so si si sf sf s{so so sI}}", "ph", "X", "cat", category, "name",
                              text_or_mark(name), "pid", (int)getpid(), "tid", (int)gettid(), "ts", (double)start / 1e3,
                              "dur", (double)ns / 1e3, "args", "device", text_or_mark(device->info.name), "backend",
                              text_or_mark(device->info.backend), "bytes", (json_int_t)bytes);
    /* Not json_dumps, since the application may have given jansson another allocator. */
    char text[8192];
    const size_t length = json_dumpb(event, text, sizeof text, JSON_COMPACT | JSON_REAL_PRECISION(16));
    json_decref(event);
    if (length == 0 || length >= sizeof text)
        return;
    text[length] = '\0';

    claim_take(&writing);
    const int error = write_event(text);
    if (error)
        has_trace = false;
    claim_drop(&writing);
    if (error)
        log_message(KRT_LOG_ERROR, "the trace in %s ends here: %s", path_pattern, krt_errno_text(error));
}
