/* range.h: checking a range, and choosing local sizes. */
#ifndef KRT_CORE_RANGE_H
#define KRT_CORE_RANGE_H

#include "device.h"

/* See krt_host. */
void choose_local(const size_t global[3], const size_t max_local[3], size_t max_items, size_t multiple,
                  size_t local[3]);

/*
 * Brings `range` into the form of a krt_launch, or refuses it. `signature` may be NULL.
 * `is_local_fixed` tells whether the caller or the kernel decided the whole local size.
 */
krt_status settle_range(const krt_device *device, const krt_signature *signature, krt_range *range,
                        bool *is_local_fixed);

/* Chooses each local size that is 0. */
void fill_local(const krt_device *device, const krt_signature *signature, krt_range *range);

/* Both in turn. */
krt_status complete_range(const krt_device *device, const krt_signature *signature, krt_range range, krt_range *valid);

static inline bool is_empty_range(const krt_range *range)
{
    return range->global[0] == 0 || range->global[1] == 0 || range->global[2] == 0;
}

#endif
