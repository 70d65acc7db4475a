/* disk_cache.h: bytes that can be rebuilt, kept by key between processes. See krt_host for the contract. */
#ifndef KRT_CORE_DISK_CACHE_H
#define KRT_CORE_DISK_CACHE_H

#include <krt/backend.h>

bool disk_cache_load(krt_key key, void **data, size_t *bytes);
void disk_cache_store(krt_key key, const void *data, size_t bytes);

#endif
