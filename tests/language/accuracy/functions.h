/* functions.h: the math built-ins, their error limits from section 7.4 of OpenCL 1.2, and their exact values. */
#ifndef KRT_TEST_FUNCTIONS_H
#define KRT_TEST_FUNCTIONS_H

#include <stddef.h>
#include <stdint.h>

#include <mpfr.h>

typedef struct operands {
    mpfr_t x, y, z;
    long n;
    bool single; /* They are floats. */
} operands;

enum {
    FLOAT_ONLY = 1,
    ANY_ZERO = 2,  /* The sign of a zero result is free. */
    UP_TO_ONE = 4, /* The result never exceeds 1 in size. */
    MODERATE = 8,  /* Promised only for operands and results between 2^-16 and 2^16 in size. */
    ABSOLUTE = 16, /* Errors count in units of 1's last place, where the result is smaller than 1. */
};

/* One of the last three gives the exact value. */
typedef struct math_function {
    const char *call; /* An expression in x, y, z and the int n. It may use `real t` and `int k`. */
    double ulps;
    unsigned flags;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    void (*other)(mpfr_ptr, const operands *);
} math_function;

extern const math_function math_functions[];
extern const size_t math_function_count;

#endif
