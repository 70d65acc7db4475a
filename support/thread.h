/* thread.h: threads that never take the application's signals. */
#ifndef KRT_SUPPORT_THREAD_H
#define KRT_SUPPORT_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

/* Blocks all signals but faults on this thread, so that threads it starts inherit that. Restore `before` afterwards. */
void krt_block_signals(sigset_t *before);

/* Returns 0 or an errno value. A `stack_bytes` of 0 is the default size. The caller joins or detaches the thread. */
int krt_thread_start(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument);

#endif
