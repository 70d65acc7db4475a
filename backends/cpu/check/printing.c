/* printing.c: printf in a checked kernel, whose strings have to be turned into real addresses. */
#include "builtins/printf_host.h"
#include "run.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static thread_local const check_run *printing_run;

/* NULL unless the whole string is inside an object. */
static const char *find_string(const check_run *run, const void *pointer)
{
    const uint64_t id = (uintptr_t)pointer >> CHECK_OFFSET_BITS;
    const uint64_t offset = (uintptr_t)pointer - (id << CHECK_OFFSET_BITS);
    if (id >= run->object_count || offset >= run->objects[id].readable_bytes)
        return NULL;
    const char *string = run->objects[id].data + offset;
    return memchr(string, '\0', run->objects[id].readable_bytes - offset) ? string : NULL;
}

static int print_checked(const char *format, const printf_word *arguments)
{
    const check_run *run = printing_run;
    if (run->launch->rehearsal)
        return 0;
    size_t count = 0;
    while (arguments[count].shape.kind != PRINTF_END)
        count += 1 + arguments[count].shape.components;
    printf_word *words = malloc((count + 1) * sizeof *words);
    if (!words)
        return -1;
    memcpy(words, arguments, (count + 1) * sizeof *words);
    bool valid = (format = find_string(run, format)) != NULL;
    for (size_t i = 0; valid && i < count; i += 1 + words[i].shape.components)
        if (words[i].shape.kind == PRINTF_STRING)
            valid = (words[i + 1].pointer = find_string(run, words[i + 1].pointer)) != NULL;
    const int result = valid ? builtins_printf(format, words) : -1;
    free(words);
    return result;
}

void connect_printing(const check_run *run)
{
    printf_hook **hook = (printf_hook **)dlsym(run->code->library, PRINTF_HOOK_SYMBOL);
    if (hook)
        *hook = print_checked;
    printing_run = run;
}
