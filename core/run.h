/* run.h: one run of one kernel, from the caller's arguments to the device that takes it. */
#ifndef KRT_CORE_RUN_H
#define KRT_CORE_RUN_H

#include "arguments.h"
#include "line.h"

/* What to do with a run that has passed its checks and is not empty. */
typedef krt_status run_action(bound_arguments *bound, void *context, setback *why);

/* Checks the step against one instance and acts on it. A failure's message starts with the kernel's name. */
krt_status act_on(instance *kernel, const krt_step *step, run_action *action, void *context, setback *why);

/* Puts the kernel's name before the message of a failure. */
krt_status name_failure(const instance *kernel, krt_status status);

/*
 * Binds a step that has passed check_step to its kernel's present instance, in binding_room bytes. The result may point
 * at the step's values. NULL if there is nothing to launch there.
 */
bound_arguments *bind_ahead(const krt_step *step, void *room);
size_t binding_room(const krt_step *step);

/* Runs it wherever its kernel may go, without joining any line. Adds to `profile` unless that is NULL. */
krt_status run_step(const krt_step *step, krt_profile *profile);

/* Refuses what run_step would refuse up front. Gives the device that would take it, or NULL if it is empty. */
krt_status check_step(const krt_step *step, krt_device **device);

/* Whether the kernel may change its argument number `index`. */
bool writes_argument(const krt_step *step, size_t index);

/* Like add_use, for each of the step's buffers. */
size_t add_uses(buffer_use *uses, size_t count, const krt_step *step);

#endif
