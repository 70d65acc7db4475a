#include "support/hash.h"

#include <string.h>

/* Compiled in, since each further shared library slows the start of every process. */
#define XXH_INLINE_ALL
#include <xxhash.h>

krt_key krt_hash(krt_key key, const void *data, size_t bytes)
{
    const XXH128_hash_t part = XXH3_128bits(data, bytes);
    const uint64_t both[] = {key.low, key.high, part.low64, part.high64};
    const XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
    return (krt_key){whole.low64, whole.high64};
}

krt_key krt_hash_string(krt_key key, const char *string)
{
    return krt_hash(key, string, strlen(string));
}
