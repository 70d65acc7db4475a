#include "log.h"

#include "support/hash.h"
#include "support/text.h"
#include "sync.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_WARNINGS = 256,
    NOT_FORCED = -1,
};

static atomic_int requested_level = KRT_LOG_WARN;
static atomic_int forced_level = NOT_FORCED;

static claim output;
static krt_log_callback *user_callback;
static void *user_data;

static uint64_t shown_warnings[MAX_WARNINGS];
static size_t shown_count;

void krt_set_log_callback(krt_log_callback *callback, void *user)
{
    claim_take(&output);
    user_callback = callback;
    user_data = user;
    claim_drop(&output);
}

void krt_set_log_level(krt_log_level level)
{
    requested_level = (int)level;
}

void force_log_level(krt_log_level level)
{
    forced_level = (int)level;
}

bool logs(krt_log_level level)
{
    const int forced = forced_level;
    return (int)level <= (forced == NOT_FORCED ? requested_level : forced);
}

bool is_new_warning(krt_key cause)
{
    state_lock();
    bool is_new = shown_count < MAX_WARNINGS;
    for (size_t i = 0; i < shown_count && is_new; i++)
        is_new = shown_warnings[i] != cause.low;
    if (is_new)
        shown_warnings[shown_count++] = cause.low;
    state_unlock();
    return is_new;
}

static void emit(krt_log_level level, char *message)
{
    if (level == KRT_LOG_WARN) {
        if (!is_new_warning(krt_hash_string((krt_key){}, message)))
            return;
        for (char *end = strchr(message, '\n'); end; end = strchr(end, '\n'))
            *end = ' ';
    }
    claim_take(&output);
    if (user_callback)
        user_callback(level, message, user_data);
    else
        fprintf(stderr, "krt: %s\n", message);
    claim_drop(&output);
}

void log_message(krt_log_level level, const char *format, ...)
{
    if (!logs(level))
        return;
    krt_text message = {};
    va_list arguments;
    va_start(arguments, format);
    krt_text_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!message.failed)
        emit(level, message.data);
    krt_text_free(&message);
}
