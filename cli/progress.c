/* progress.c: a launch does not tell how far it is, so the line shows what is going on and for how long. */
#include "cli.h"
#include "support/clock.h"
#include "support/thread.h"

#include <stdatomic.h>
#include <unistd.h>

#define QUIET_MS 500
#define REDRAW_MS 100
#define CLEAR_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *activity, *subject; /* No activity: nothing to show. */
    unsigned steps;
    uint64_t start_ns;
    bool drawn;
} line;
static _Atomic unsigned steps_done;

static void draw(void)
{
    const uint64_t elapsed_ms = (krt_now_ns() - line.start_ns) / KRT_NS_PER_MS;
    if (!line.activity || elapsed_ms < QUIET_MS)
        return;
    fprintf(stderr, CLEAR_LINE "%s %.40s: %.1f s", line.activity, line.subject, (double)elapsed_ms / 1000);
    if (line.steps)
        fprintf(stderr, ", %u of %u", steps_done, line.steps);
    line.drawn = true;
}

static void *keep_drawing(void *unused)
{
    for (;;) {
        usleep(REDRAW_MS * 1000);
        pthread_mutex_lock(&lock);
        draw();
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_start(const char *activity, const char *subject, unsigned steps)
{
    static bool has_thread;
    pthread_t thread;
    if (!has_thread && isatty(STDERR_FILENO) && krt_thread_start(&thread, 0, keep_drawing, NULL) == 0)
        has_thread = pthread_detach(thread) == 0;
    pthread_mutex_lock(&lock);
    if (line.drawn)
        fputs(CLEAR_LINE, stderr);
    line.activity = activity;
    line.subject = subject;
    line.steps = steps;
    line.start_ns = krt_now_ns();
    line.drawn = false;
    steps_done = 0;
    pthread_mutex_unlock(&lock);
}

void progress_step(void)
{
    steps_done++;
}

void progress_stop(void)
{
    progress_start(NULL, NULL, 0);
}
