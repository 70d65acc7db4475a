/* check.h: the checked run behind KRT_CHECK, as the rest of the cpu backend sees it. */
#ifndef KRT_CHECK_H
#define KRT_CHECK_H

#include "cpu.h"

krt_status cpu_check(void *device, void *kernel, const krt_launch *launch, krt_completion *done);

/* Takes NULL. */
void cpu_release_checked(struct checked_kernel *checked);

#endif
