/* usage: conformance [--if-present] [PATTERN]. With --if-present, having no device is a skip and not a failure. */
#include "conformance.h"

#include <stdio.h>
#include <string.h>

#define GROUPS(X) X(arguments) X(buffers) X(functions) X(jobs) X(passes) X(profiles) X(programs) X(ranges) X(threads)

#define DECLARE(name) extern const test_group name##_tests;
#define ADDRESS(name) &name##_tests,
GROUPS(DECLARE)

int main(int argc, char **argv)
{
    const bool is_optional = argc > 1 && strcmp(argv[1], "--if-present") == 0;
    const krt_info *info = krt_device_info(NULL);
    if (!info) {
        fprintf(stderr, "%s\n", krt_last_error());
        return is_optional ? TEST_SKIPPED : 1;
    }
    printf("conformance of %s (%s)\n", info->name, info->backend);
    if (argc > 1 + is_optional)
        cmocka_set_test_filter(argv[1 + is_optional]);

    const test_group *const groups[] = {GROUPS(ADDRESS)};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        failures += _cmocka_run_group_tests(groups[i]->name, groups[i]->tests, groups[i]->count, NULL, NULL);
    return failures != 0;
}
