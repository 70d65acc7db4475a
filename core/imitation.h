/* imitation.h: KRT_LIMITS, which holds every device to the limits of one on another machine. */
#ifndef KRT_CORE_IMITATION_H
#define KRT_CORE_IMITATION_H

#include "device.h"

/* Sets `imitated` from the output of `krt info --json`, or with NULL clears it. Needs the `discovery` claim. */
krt_status read_limits(const char *path);

/* The info's strings must be writable. */
void apply_limits(krt_info *info);

#endif
