/* tokens.h: the words, literals and single punctuation marks of OpenCL C that has not been preprocessed. */
#ifndef KRT_OPENCL_TOKENS_H
#define KRT_OPENCL_TOKENS_H

#include <stddef.h>

typedef struct token {
    const char *text;
    size_t length; /* 0 at the end. */
} token;

token token_first(const char *text);
token token_after(token previous);

bool token_is(token word, const char *text);

/* With or without two underscores in front. */
bool token_is_keyword(token word, const char *keyword);

bool token_is_word_character(char c);

#endif
