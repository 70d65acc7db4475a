/* submit.h: handing a run that has passed its checks to the backend. These are run_actions. */
#ifndef KRT_CORE_SUBMIT_H
#define KRT_CORE_SUBMIT_H

#include "arguments.h"

/* Locks its buffers, runs it and waits. `profile` is a krt_profile to add to, or NULL. */
krt_status submit(bound_arguments *bound, void *profile, setback *why);

/* Adds it to the chain of `completion`. The caller has locked its buffers, and it has no host arrays. */
krt_status submit_link(bound_arguments *bound, void *completion, setback *why);

krt_status prepare(bound_arguments *bound, void *unused, setback *why);

#endif
