/* text.h: growable text or bytes. Start from {0}, append freely, and check `failed` once at the end. */
#ifndef KRT_SUPPORT_TEXT_H
#define KRT_SUPPORT_TEXT_H

#include <stdarg.h>
#include <stddef.h>

typedef struct krt_text {
    char *data; /* NULL until the first append; then always followed by a NUL. */
    size_t length;
    size_t capacity;
    bool failed; /* Memory ran out. Later appends do nothing. */
} krt_text;

/* Makes room for `extra` more bytes, and returns where they go, or NULL. Follow it with krt_text_set_length. */
char *krt_text_reserve(krt_text *text, size_t extra);
void krt_text_set_length(krt_text *text, size_t length);

void krt_text_append(krt_text *text, const void *data, size_t bytes);
void krt_text_add(krt_text *text, const char *string);
[[gnu::format(printf, 2, 3)]] void krt_text_printf(krt_text *text, const char *format, ...);
[[gnu::format(printf, 2, 0)]] void krt_text_vprintf(krt_text *text, const char *format, va_list arguments);

/* Never NULL. */
const char *krt_text_string(const krt_text *text);

/* Hands the string to the caller, who frees it, and empties `text`. NULL if memory ran out at any point. */
char *krt_text_take(krt_text *text);
void krt_text_free(krt_text *text);

/* A new string, or NULL. */
[[gnu::format(printf, 1, 2)]] char *krt_format(const char *format, ...);

#endif
