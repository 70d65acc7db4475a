/* rehearsal.h: KRT_CHECK for a device that cannot check. The run goes to one that can first, on copies. */
#ifndef KRT_CORE_REHEARSAL_H
#define KRT_CORE_REHEARSAL_H

#include "arguments.h"

/* The buffers are locked, and the memories hold the backend's handles. Changes none of them. */
krt_status rehearse(const bound_arguments *bound);

#endif
