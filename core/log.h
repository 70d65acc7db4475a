/* log.h: messages to stderr or to the application's callback. */
#ifndef KRT_CORE_LOG_H
#define KRT_CORE_LOG_H

#include <krt/backend.h>

bool logs(krt_log_level level);

/* A warning is shown once for each text. */
[[gnu::format(printf, 2, 3)]] void log_message(krt_log_level level, const char *format, ...);

/* For a warning whose text varies: whether this cause is yet to be shown. True once for each key. */
bool is_new_warning(krt_key cause);

/* KRT_LOG's level, which overrides krt_set_log_level. */
void force_log_level(krt_log_level level);

#endif
