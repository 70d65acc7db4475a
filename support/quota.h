/* quota.h: the processor time that this process's control groups allow. */
#ifndef KRT_SUPPORT_QUOTA_H
#define KRT_SUPPORT_QUOTA_H

#include "support/text.h"

/* Reads TOP FOLDER/NAME into `text`. A missing file reads as "". Tests move /proc and /sys with KRT_TEST_ROOT. */
const char *krt_read_system_file(krt_text *text, const char *top, const char *folder, const char *name);

/* In whole processors, rounded up; UINT_MAX for none. False if memory ran out. */
bool krt_find_cpu_quota(unsigned *smallest);

#endif
