/* setup.h: runs one job on several backends and instruction sets. KRT reads its settings once, so each gets a process.
 */
#ifndef KRT_TEST_SETUP_H
#define KRT_TEST_SETUP_H

#include <stddef.h>

enum {
    MAX_SETUPS = 8
};

typedef struct setup {
    const char *name;
    const char *backend;
    const char *target;
    const char *lanes;
    bool checked;
} setup;

typedef struct setup_list {
    const setup *items[MAX_SETUPS];
    size_t count;
} setup_list;

/* Reads names such as "cpu-1,cpu,pocl". It leaves out, and says so, what this processor cannot run. */
setup_list parse_setups(const char *names);

/* Makes KRT use this setup. The process must not have used KRT yet. */
void enter_setup(const setup *chosen);

/* Returns NULL, or how the job's process died. A job that needs over five minutes calls renew_time_limit. */
const char *run_in_setup(const setup *chosen, void (*job)(void *), void *context);
void renew_time_limit(void);

/* Zeroed memory that a job's process shares with its parent. It lasts until the program ends. */
void *shared_memory(size_t bytes);

/* The same, with a page that faults on either side. `bytes` is rounded up to pages; the result is its end. */
char *guarded_memory_end(size_t bytes);

#endif
