/* kernels.c: each kernel of bench/kernels gives the checksum in its README, and on cpu is vectorized. */
#include "command.h"
#include "support/file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER KRT_SOURCE_DIR "/bench/kernels/"

static void check_kernel(const char *name, double expected)
{
    char path[4096];
    snprintf(path, sizeof path, FOLDER "%s.cl", name);
    const outcome run = krt(0, "run", path);
    const char *checksum = strstr(run.output, "checksum");
    if (!checksum || !(fabs(strtod(checksum + strlen("checksum"), NULL) - expected) <= 1e-4 * expected))
        fail_msg("%s should give %.7g:\n%s", name, expected, run.output);
    if (strstr(run.output, "device    cpu"))
        assert_contains(run.errors, "': vectorized: ");
}

static void every_kernel_gives_its_checksum(void **state)
{
    (void)state;
    unsigned checked = 0;
    setenv("KRT_LOG", "info", 1);
    krt_text table = {};
    assert_int_equal(krt_read_file(FOLDER "README.md", SIZE_MAX, &table), 0);
    for (char *rest = table.data, *line, name[64], number[32]; (line = strsep(&rest, "\n"));) {
        if (sscanf(line, "| %63s | %31[0-9.e] |", name, number) == 2) {
            check_kernel(name, strtod(number, NULL));
            checked++;
        }
    }
    krt_text_free(&table);
    assert_int_equal(checked, 13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_gives_its_checksum)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
