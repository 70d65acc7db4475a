/* printf_abi.h: how a compiled kernel hands a printf call to the application's process. */
#ifndef KRT_BUILTINS_PRINTF_ABI_H
#define KRT_BUILTINS_PRINTF_ABI_H

#include <stdint.h>

/* A variable of type printf_hook * in each kernel that prints. No name in a program can clash with it. */
#define PRINTF_HOOK_SYMBOL "krt.printf"

typedef enum printf_kind {
    PRINTF_END,
    PRINTF_INTEGER,
    PRINTF_REAL,
    PRINTF_POINTER,
    PRINTF_STRING
} printf_kind;

/*
 * The arguments are a list that ends with PRINTF_END. Each is a `shape` word, then one word per component. They carry
 * their real types, so a format that does not match them cannot make the formatter read the wrong memory.
 */
typedef union printf_word {
    struct {
        uint32_t kind;
        uint32_t components;
    } shape;
    int64_t integer;
    double real;
    const void *pointer;
} printf_word;

/* Returns 0, or -1 if the format does not match the arguments or the text could not be written. */
typedef int printf_hook(const char *format, const printf_word *arguments);

#endif
