/* scanner.h: as much of the C preprocessor's lexing as it takes to find directives and words. */
#ifndef KRT_CORE_SCANNER_H
#define KRT_CORE_SCANNER_H

#include <stddef.h>

/* Over text that ends in a NUL, and whose lines end in "\n". */
typedef struct scanner {
    const char *at;
    unsigned line;
} scanner;

typedef enum token_kind {
    TOKEN_END,
    TOKEN_NEWLINE, /* Not one inside a comment or after a backslash. */
    TOKEN_WORD,    /* An identifier or a number. */
    TOKEN_OTHER,   /* A quoted literal, or one character. */
} token_kind;

typedef struct token {
    token_kind kind;
    const char *start;
    size_t length;
} token;

token next_token(scanner *scan);

/* Like next_token, but gives TOKEN_END at the end of the line, and stays there. */
token next_on_line(scanner *scan);

/* Moves past the end of the line. */
void skip_line(scanner *scan);

/* At the start of a line: moves past "#name" and gives the name, or else stays and gives TOKEN_END. */
token directive_name(scanner *scan);

bool token_is(token word, const char *text);

#endif
