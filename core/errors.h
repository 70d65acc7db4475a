/* errors.h: each thread's last error. A message says what failed and why, then "; " and the fix. */
#ifndef KRT_CORE_ERRORS_H
#define KRT_CORE_ERRORS_H

#include "support/text.h"

#include <krt/krt.h>

/* krt_last_error() may be one of the arguments. */
[[gnu::cold, gnu::format(printf, 1, 2)]] void set_error(const char *format, ...);
[[gnu::format(printf, 2, 3)]] krt_status fail_for_backend(krt_status status, const char *format, ...);

/* Macros, so that the compiler and static analysis see which status comes back. */
#define fail(status, ...) (set_error(__VA_ARGS__), (status))
#define fail_no_memory() fail(KRT_ERROR_OUT_OF_MEMORY, "the host is out of memory; free some and try again")
#define fail_null(name) fail(KRT_ERROR_INVALID_ARGUMENT, "%s: `%s` is NULL; pass a valid one", __func__, name)

/* Fails with `message`, and frees it. */
static inline krt_status fail_with_text(krt_status status, krt_text *message)
{
    status = message->failed ? fail_no_memory() : fail(status, "%s", krt_text_string(message));
    krt_text_free(message);
    return status;
}

#endif
