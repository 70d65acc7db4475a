/* embed.h: programs that are carried inside an application. */
#ifndef KRT_CORE_EMBED_H
#define KRT_CORE_EMBED_H

#include <krt/krt.h>

/* Refuses one with a NULL where there must be data. */
krt_status check_embedded(const krt_embedded *embedded);

#endif
