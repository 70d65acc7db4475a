#include "backends/opencl/host/tokens.h"

#include <ctype.h>
#include <string.h>

bool token_is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

token token_after(token previous)
{
    const char *start = skip_blanks(previous.text + previous.length);
    const char *end = start + (*start != '\0');
    if (token_is_word_character(*start)) {
        while (token_is_word_character(*end))
            end++;
    } else if (*start == '"' || *start == '\'') {
        while (*end && *end != *start && *end != '\n')
            end += end[0] == '\\' && end[1] ? 2 : 1;
        end += *end == *start;
    }
    return (token){start, (size_t)(end - start)};
}

token token_first(const char *text)
{
    return token_after((token){text, 0});
}

bool token_is(token word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

bool token_is_keyword(token word, const char *keyword)
{
    return token_is(word, keyword) || (word.length > 2 && strncmp(word.text, "__", 2) == 0 &&
                                       token_is((token){word.text + 2, word.length - 2}, keyword));
}
