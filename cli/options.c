/* options.c: the build options among a command's own. */
#include "cli.h"

#include <string.h>

/* -cl-mad-enable is -c with a value, and -Werror is -W with one. */
#define BUILD_LETTERS "D:U:I:c:W:w"

/* Quoted for krt_program_create, which splits its options as a shell would. */
static void add_build_option(krt_text *options, int letter, const char *value)
{
    krt_text_printf(options, " \"-%c", letter);
    for (; value && *value; value++)
        krt_text_printf(options, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    krt_text_add(options, "\"");
}

int next_option(int argc, char **argv, const char *letters, const struct option *known, krt_text *build_options)
{
    char all_letters[32];
    snprintf(all_letters, sizeof all_letters, ":" BUILD_LETTERS "%s", letters);
    int letter;
    while ((letter = getopt_long(argc, argv, all_letters, known, NULL)) > 0 && letter != ':' &&
           strchr(BUILD_LETTERS, letter))
        add_build_option(build_options, letter, letter == 'w' ? NULL : optarg);
    if (letter == ':')
        fail_usage("%s needs a value", argv[optind - 1]);
    else if (letter == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
        fail_usage("%s has no option -%c", argv[0], optopt);
    else if (letter == '?')
        fail_usage("%s has no option %s", argv[0], argv[optind - 1]);
    else if (build_options->failed)
        fail("out of memory");
    else
        return letter;
    return OPTION_MISTAKE;
}
