/* command.h: runs `krt` as a user would. */
#ifndef KRT_TESTS_COMMAND_H
#define KRT_TESTS_COMMAND_H

#include "testing.h"

/* The strings last until the next command. */
typedef struct outcome {
    const char *output, *errors;
} outcome;

/* Runs in the scratch folder, and fails the test on any other exit status. */
#define run_program(status, ...) run_words((status), (const char *const[]){__VA_ARGS__, NULL})
#define krt(status, ...) run_program(status, KRT_COMMAND, __VA_ARGS__)
outcome run_words(int status, const char *const *words);

/* Later programs load a copy of libkrt whose cpu backend has no compiler, and that has no other but perhaps pocl. */
void remove_compiler(bool keep_pocl);

#endif
