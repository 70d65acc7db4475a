/* need.h: which devices a krt_need and KRT_DEVICE let through, and in what order. */
#ifndef KRT_CORE_NEED_H
#define KRT_CORE_NEED_H

#include "device.h"

/* Why a device does not qualify. Both texts are empty if it does. */
typedef struct objection {
    char reason[256];
    const char *fix;
} objection;

/* `need` may be NULL. Its score callback is not asked. */
krt_status judge_device(const krt_device *device, const krt_need *need, objection *against);

typedef struct standing {
    krt_device *device;
    int score;
    bool is_for_this_rank; /* It is first because of this process's place among the node's. */
    objection against;
} standing;

/* Whether a device that the caller named meets the need, score callback included. */
bool meets_need(const krt_device *device, const krt_need *need);

/* Judges and scores every device, and sorts them by score. The caller frees the array. */
krt_status rank_devices(const krt_need *need, standing **standings, size_t *count);

#endif
