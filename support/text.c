#include "support/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_CAPACITY = 128
};

char *krt_text_reserve(krt_text *text, size_t extra)
{
    if (text->failed || extra > SIZE_MAX / 4 - text->length) {
        text->failed = true;
        return NULL;
    }
    const size_t needed = text->length + extra + 1;
    if (!text->data || needed > text->capacity) {
        size_t capacity = text->capacity ? 2 * text->capacity : SMALLEST_CAPACITY;
        if (capacity < needed)
            capacity = needed;
        char *grown = realloc(text->data, capacity);
        if (!grown) {
            text->failed = true;
            return NULL;
        }
        grown[text->length] = '\0';
        text->data = grown;
        text->capacity = capacity;
    }
    return text->data + text->length;
}

void krt_text_set_length(krt_text *text, size_t length)
{
    if (!text->data)
        return;
    text->length = length;
    text->data[length] = '\0';
}

void krt_text_append(krt_text *text, const void *data, size_t bytes)
{
    char *end = krt_text_reserve(text, bytes);
    if (!end || bytes == 0)
        return;
    memcpy(end, data, bytes);
    krt_text_set_length(text, text->length + bytes);
}

void krt_text_add(krt_text *text, const char *string)
{
    krt_text_append(text, string, strlen(string));
}

void krt_text_vprintf(krt_text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    const int bytes = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    char *end = krt_text_reserve(text, bytes < 0 ? SIZE_MAX : (size_t)bytes);
    if (end)
        text->length += (size_t)vsnprintf(end, (size_t)bytes + 1, format, arguments);
}

void krt_text_printf(krt_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    krt_text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *krt_text_string(const krt_text *text)
{
    return text->data ? text->data : "";
}

char *krt_text_take(krt_text *text)
{
    char *string = NULL;
    if (krt_text_reserve(text, 0)) {
        string = text->data;
        text->data = NULL;
    }
    krt_text_free(text);
    return string;
}

void krt_text_free(krt_text *text)
{
    free(text->data);
    *text = (krt_text){};
}

char *krt_format(const char *format, ...)
{
    krt_text text = {};
    va_list arguments;
    va_start(arguments, format);
    krt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return krt_text_take(&text);
}
