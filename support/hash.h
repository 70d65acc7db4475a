/* hash.h: 128-bit keys, by xxHash. */
#ifndef KRT_SUPPORT_HASH_H
#define KRT_SUPPORT_HASH_H

#include <krt/backend.h>

/* The key of `key` followed by the data. Start from (krt_key){0}. "ab" then "c" differs from "a" then "bc". */
krt_key krt_hash(krt_key key, const void *data, size_t bytes);
krt_key krt_hash_string(krt_key key, const char *string);

static inline bool krt_key_equal(krt_key a, krt_key b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
