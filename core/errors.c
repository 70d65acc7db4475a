#include "errors.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_MESSAGE_BYTES = 512
};

/* Most messages need no heap, so a lack of memory can be reported. A compiler's log does. */
static thread_local char short_message[SHORT_MESSAGE_BYTES];
static pthread_key_t long_message;
static bool has_long_messages;

[[gnu::constructor]] static void create_message_key(void)
{
    has_long_messages = pthread_key_create(&long_message, free) == 0;
}

static void replace_long_message(char *message)
{
    char *old = pthread_getspecific(long_message);
    free(pthread_setspecific(long_message, message) == 0 ? old : message);
}

[[gnu::format(printf, 1, 0)]] static void record(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char start[SHORT_MESSAGE_BYTES];
    const bool is_long = vsnprintf(start, sizeof start, format, arguments) >= SHORT_MESSAGE_BYTES;
    if (has_long_messages) {
        krt_text whole = {};
        if (is_long)
            krt_text_vprintf(&whole, format, again);
        replace_long_message(whole.data);
    }
    va_end(again);
    memcpy(short_message, start, strlen(start) + 1);
}

void set_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments);
    va_end(arguments);
}

krt_status fail_for_backend(krt_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(format, arguments);
    va_end(arguments);
    return status;
}

const char *krt_last_error(void)
{
    const char *message = has_long_messages ? pthread_getspecific(long_message) : NULL;
    return message ? message : short_message;
}
