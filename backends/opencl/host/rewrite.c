/*
 * rewrite.c: writes a variant's source, in which the work-item functions answer for the caller's range.
 *
 * Padding is safe only for a kernel that cannot see its groups. Macros can hide that from a scan, so the padded text is
 * made not to compile unless it holds: the functions of groups are defined away, and so are the other kernels and
 * helpers that may rightly use them. The kernel gets a new name where it gets its guard, so none runs without one.
 */
#include "backends/opencl/host/program.h"
#include "backends/opencl/host/tokens.h"

#include <inttypes.h>
#include <string.h>

static const char *const group_words[] = {
    "get_local_id",
    "get_local_size",
    "get_group_id",
    "get_num_groups",
    "get_enqueued_local_size",
    "get_local_linear_id",
    "get_global_linear_id",
    "barrier",
    "work_group_barrier",
    "async_work_group_copy",
    "async_work_group_strided_copy",
    "wait_group_events",
    "local",
    "__local",
    "asm",
    "__asm",
    "__asm__",
};

/* Whole families, which are too many to define away. */
static const char *const group_families[] = {"work_group_", "sub_group", "__nvvm", "__builtin_amdgcn", "__ockl"};

static bool is_group_word(token word)
{
    for (size_t i = 0; i < sizeof group_words / sizeof *group_words; i++)
        if (*word.text == *group_words[i] && token_is(word, group_words[i]))
            return true;
    return false;
}

static bool uses_group_family(const char *source)
{
    for (size_t i = 0; i < sizeof group_families / sizeof *group_families; i++)
        for (const char *at = source; (at = strstr(at, group_families[i])); at++)
            if (strncmp(at, "work_group_size", strlen("work_group_size")) != 0)
                return true;
    return false;
}

/* ---- Declarations at file scope ---- */

typedef struct declaration {
    const char *start, *end;
    token name;       /* Of the wanted kernel, if this defines it. */
    const char *body; /* Just after a function's opening brace, or NULL. */
    bool is_kernel, uses_groups, has_no_parameters;
    bool is_unclear; /* Its braces do not match, or a directive stands between the name and the body. */
} declaration;

static const char *end_of_directive(token hash)
{
    token last = hash;
    for (token next; (next = token_after(last)).length; last = next) {
        const char *gap = last.text + last.length;
        const char *newline = memchr(gap, '\n', (size_t)(next.text - gap));
        const char *before = newline ? newline - 1 - (newline[-1] == '\r') : NULL;
        if (before && *before != '\\')
            break;
    }
    return last.text + last.length;
}

static token skip_directives(token at)
{
    while (token_is(at, "#"))
        at = token_first(end_of_directive(at));
    return at;
}

static bool is_empty_list(token opening)
{
    const token first = token_after(opening);
    return token_is(token_is(first, "void") ? token_after(first) : first, ")");
}

/* Reads up to a semicolon or the end of a function. False at the end of the text. */
static bool read_declaration(const char *from, const char *kernel, declaration *found)
{
    token at = skip_directives(token_first(from));
    *found = (declaration){.start = at.text};
    long braces = 0;
    long brackets = 0;
    for (token previous = {"", 0}; at.length; previous = at, at = skip_directives(token_after(at))) {
        const bool in_heading = braces == 0 && brackets == 0;
        found->end = at.text + at.length;
        found->uses_groups |= is_group_word(at);
        found->is_kernel |= in_heading && token_is_keyword(at, "kernel");
        if (in_heading && token_is(at, "(") && token_is(previous, kernel))
            found->name = previous;
        if (in_heading && token_is(at, "("))
            found->has_no_parameters |= is_empty_list(at);
        if (in_heading && token_is(at, "{") && token_is(previous, ")"))
            found->body = at.text + 1;
        braces += token_is(at, "{") - token_is(at, "}");
        brackets += token_is(at, "(") - token_is(at, ")");
        if (braces < 0 || (braces == 0 && token_is(at, found->body ? "}" : ";")))
            break;
    }
    const token name = found->name;
    found->is_unclear = braces != 0 || (name.length && found->body &&
                                        memchr(name.text, '#', (size_t)(found->body - name.text)) != NULL);
    return found->end != NULL;
}

static bool defines_kernel(const declaration *found)
{
    return found->name.length && found->body;
}

bool ocl_ignores_groups(const char *source, const char *kernel)
{
    bool is_defined = false;
    declaration found;
    for (const char *at = source; read_declaration(at, kernel, &found); at = found.end) {
        if (found.is_unclear || (defines_kernel(&found) && found.uses_groups))
            return false;
        is_defined |= defines_kernel(&found);
    }
    return is_defined && !uses_group_family(source);
}

/* ---- Writing ---- */

static void add_between(krt_text *text, const char *start, const char *end)
{
    krt_text_append(text, start, (size_t)(end - start));
}

/* Keeps the directives, and the count of lines. */
static void add_without_code(krt_text *text, const declaration *dropped)
{
    const char *done = dropped->start;
    for (token at = token_first(done); at.length && at.text < dropped->end; at = token_first(done)) {
        const bool is_directive = token_is(at, "#");
        const char *end = is_directive ? end_of_directive(at) : at.text + at.length;
        add_between(text, done, is_directive ? end : at.text);
        krt_text_add(text, is_directive ? "" : " ");
        done = end;
    }
}

void ocl_drop_bare_kernels(const char *source, krt_text *text)
{
    const char *done = source;
    declaration found;
    for (const char *at = source; read_declaration(at, "kernel", &found); at = found.end)
        if (found.is_kernel && found.has_no_parameters) {
            add_between(text, done, found.start);
            add_without_code(text, &found);
            done = found.end;
        }
    krt_text_add(text, done);
}

static void add_guarded_source(const char *source, const char *kernel, krt_text *text)
{
    for (size_t i = 0; i < sizeof group_words / sizeof *group_words; i++)
        krt_text_printf(text, "#undef %s\n#define %s krt_no_groups krt_no_groups\n", group_words[i], group_words[i]);
    krt_text_add(text, "#line 1\n");
    const char *done = source;
    declaration found;
    for (const char *at = source; read_declaration(at, kernel, &found); at = found.end) {
        if (defines_kernel(&found)) {
            add_between(text, done, found.name.text);
            krt_text_add(text, OCL_PADDED_KERNEL);
            add_between(text, found.name.text + found.name.length, found.body);
            krt_text_add(text, " if (krt_is_past(0) | krt_is_past(1) | krt_is_past(2)) return; ");
            done = found.body;
        } else if (found.is_kernel || found.uses_groups) {
            add_between(text, done, found.start);
            add_without_code(text, &found);
            done = found.end;
        }
    }
    krt_text_add(text, done);
}

/* Defines krt_NAME(axis) as the recipe's number for that axis, or else as `otherwise`. */
static void add_table(krt_text *text, const char *name, const uint64_t numbers[3], const char *otherwise)
{
    krt_text_printf(text, "size_t krt_%s(uint d) { return ", name);
    for (int axis = 0; axis < 3; axis++)
        if (numbers[axis])
            krt_text_printf(text, "d == %d ? %" PRIu64 "UL : ", axis, numbers[axis]);
    krt_text_printf(text, "%s; }\n", otherwise);
}

/* What is known beforehand is written as a constant, since every instruction shows in the time of a light kernel. */
static void add_work_item_functions(const ocl_recipe *recipe, krt_text *text)
{
    static const char *const replaced[] = {"global_size", "global_offset", "global_id", "num_groups", "group_id"};
    const bool is_wide = recipe->size[0] | recipe->size[1] | recipe->size[2];
    const unsigned shift = recipe->padded_axes ? OCL_PADDING_BITS : 0;
    krt_text_printf(text,
                    "#define KRT_AXES %u\n#define KRT_PADDING(d) ((uint)get_global_offset(d) & %u)\n"
                    "#define KRT_OFFSET(d) (%d ? (uint)get_global_offset(d) >> %u : 0)\n",
                    recipe->padded_axes ? recipe->padded_axes : 3, (1U << shift) - 1,
                    recipe->has_offset || !recipe->padded_axes, shift);
    krt_text_printf(text, "size_t krt_index(uint d) { return d < KRT_AXES ? %s : 0; }\n",
                    is_wide ? "get_global_id(d) - get_global_offset(d)"
                            : "(uint)get_group_id(d) * (uint)get_local_size(d) + (uint)get_local_id(d)");
    add_table(text, "base", recipe->base, "0");
    add_table(text, "global_size", recipe->size, "d < KRT_AXES ? (uint)get_global_size(d) - KRT_PADDING(d) : 1");
    krt_text_add(text, "size_t krt_global_offset(uint d) { return d < KRT_AXES ? krt_base(d) + KRT_OFFSET(d) : 0; }\n"
                       "size_t krt_global_id(uint d) { return krt_global_offset(d) + krt_index(d); }\n"
                       "size_t krt_num_groups(uint d) { return krt_global_size(d) / get_local_size(d); }\n"
                       "size_t krt_group_id(uint d) { return krt_index(d) / get_local_size(d); }\n"
                       "int krt_is_past(uint d) { return krt_index(d) >= krt_global_size(d); }\n");
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++)
        krt_text_printf(text, "#undef get_%s\n#define get_%s krt_%s\n", replaced[i], replaced[i], replaced[i]);
}

void ocl_rewrite(const char *source, const char *kernel, const ocl_recipe *recipe, krt_text *text)
{
    const ocl_recipe same_range = {.registers = recipe->registers};
    if (memcmp(recipe, &same_range, sizeof *recipe) != 0)
        add_work_item_functions(recipe, text);
    if (recipe->padded_axes)
        add_guarded_source(source, kernel, text);
    else
        krt_text_printf(text, "#line 1\n%s", source);
}
