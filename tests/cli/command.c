#include "command.h"

#include "support/child.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIMIT_MS 110000

outcome run_words(int status, const char *const *words)
{
    static krt_child_result child;
    krt_child_result_free(&child);
    assert_int_equal(chdir(scratch_path("")), 0);
    assert_int_equal(krt_child_run(words, NULL, krt_deadline_in_ms(LIMIT_MS), &child), 0);
    const outcome result = {krt_text_string(&child.output), krt_text_string(&child.errors)};
    if (!WIFEXITED(child.status) || WEXITSTATUS(child.status) != status)
        fail_msg("expected exit status %d, got wait status %#x after:\n%s%s", status, (unsigned)child.status,
                 result.output, result.errors);
    return result;
}

void remove_compiler(bool keep_pocl)
{
    static const char cpu[] = KRT_PLUGIN_DIR "/cpu.so";
    assert_int_equal(krt_make_dirs(scratch_path("lib/krt")), 0);
    run_program(0, "/bin/cp", KRT_LIBRARY, "lib/");
    run_program(0, "/bin/cp", cpu, "lib/krt/");
    if (keep_pocl) {
        assert_int_equal(symlink(KRT_PLUGIN_DIR "/pocl.so", "lib/krt/pocl.so"), 0);
        assert_int_equal(symlink(KRT_PLUGIN_DIR "/opencl", "lib/krt/opencl"), 0);
    }
    setenv("LD_LIBRARY_PATH", scratch_path("lib"), 1);
}
