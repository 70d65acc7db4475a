#include "scanner.h"

#include <string.h>

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* Compilers allow spaces between the backslash and the newline. */
static bool skip_splice(scanner *scan)
{
    if (*scan->at != '\\')
        return false;
    const char *end = scan->at + 1 + strspn(scan->at + 1, " \t");
    if (*end != '\n')
        return false;
    scan->at = end + 1;
    scan->line++;
    return true;
}

static void skip_block_comment(scanner *scan)
{
    for (scan->at += 2; *scan->at; scan->at++) {
        if (scan->at[0] == '*' && scan->at[1] == '/') {
            scan->at += 2;
            return;
        }
        scan->line += *scan->at == '\n';
    }
}

/* Stops after `closer`, or at the end of the line: an apostrophe in skipped text is never closed. */
static void skip_until(scanner *scan, char closer)
{
    while (*scan->at && *scan->at != '\n') {
        if (skip_splice(scan))
            continue;
        const char c = *scan->at++;
        if (c == closer)
            return;
        if (c == '\\' && closer && (*scan->at == closer || *scan->at == '\\'))
            scan->at++;
    }
}

static void skip_blanks(scanner *scan)
{
    for (;;) {
        const char c = *scan->at;
        if (c == ' ' || c == '\t' || c == '\f' || c == '\v')
            scan->at++;
        else if (c == '/' && scan->at[1] == '*')
            skip_block_comment(scan);
        else if (c == '/' && scan->at[1] == '/')
            skip_until(scan, '\0');
        else if (!skip_splice(scan))
            return;
    }
}

token next_on_line(scanner *scan)
{
    skip_blanks(scan);
    token found = {.kind = TOKEN_END, .start = scan->at};
    const char c = *scan->at;
    if (c == '\0' || c == '\n')
        return found;

    scan->at++;
    found.kind = is_word_character(c) ? TOKEN_WORD : TOKEN_OTHER;
    while (found.kind == TOKEN_WORD && is_word_character(*scan->at))
        scan->at++;
    if (c == '"' || c == '\'')
        skip_until(scan, c);
    found.length = (size_t)(scan->at - found.start);
    return found;
}

token next_token(scanner *scan)
{
    token found = next_on_line(scan);
    if (found.kind == TOKEN_END && *scan->at == '\n') {
        found.kind = TOKEN_NEWLINE;
        scan->at++;
        scan->line++;
    }
    return found;
}

void skip_line(scanner *scan)
{
    while (next_token(scan).kind > TOKEN_NEWLINE)
        continue;
}

token directive_name(scanner *scan)
{
    scanner ahead = *scan;
    if (!token_is(next_on_line(&ahead), "#"))
        return (token){.kind = TOKEN_END, .start = scan->at};
    *scan = ahead;
    return next_on_line(scan);
}

bool token_is(token word, const char *text)
{
    return strlen(text) == word.length && memcmp(word.start, text, word.length) == 0;
}
