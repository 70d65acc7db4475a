/* main.c: the `krt` command. */
#include "cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: krt info [--json]                  every device and its limits\n"
    "       krt doctor [--json]                try each device; say which is chosen, why, and what to fix\n"
    "       krt run FILE.cl [LAUNCH]           run a kernel; print the device, time and checksums\n"
    "           --compare                      run it on every device, and show where the outputs differ\n"
    "           --tolerance X                  the relative difference that --compare allows; by default 1e-4\n"
    "           --save PARAMETER=FILE          save an array that the kernel changes in place\n"
    "           --png FILE                     save the first output of a 2D range as a picture\n"
    "           --repeat N                     also time N more runs\n"
    "       krt bench FILE.cl [LAUNCH]         time a kernel on every device, and compare the checksums\n"
    "       krt compile FILE.cl                write FILE.cl.c with native code, and FILE.cl.h with typed functions\n"
    "           -o STEM                        write STEM.c and STEM.h instead\n"
    "           --depfile FILE                 list the included files, for make or ninja\n"
    "       krt --version\n"
    "\n"
    "run, bench and compile take -D NAME[=VALUE], -U NAME, -I FOLDER, -w, -Werror and the -cl- options.\n"
    "run and bench take --kernel NAME, for a file with several kernels.\n"
    "\n"
    "LAUNCH is GLOBAL LOCAL ARG..., by default from the file's '// run:' line:\n"
    "  1024  1920x1080  auto      a range; auto leaves the local size to KRT\n"
    "  f32=2.5  i32=7             a scalar: i8 u8 i16 u16 i32 u32 i64 u64 f32 f64\n"
    "  f32[N]  i32[N]%M           an input of N pseudo-random values, each below M\n"
    "  @in.npy  f32@in.raw        an input from a NumPy or a raw file; f32[N]@FILE also checks its length\n"
    "  out:f32[N]                 an output, zeroed first; out:f32[N]@FILE also saves it\n"
    "  local[BYTES]               local memory\n"
    "\n"
    "KRT_BACKEND (opencl, cpu, pocl) and KRT_DEVICE choose the device. KRT_LOG=info tells more.\n";

static void complain(const char *format, va_list arguments, const char *ending)
{
    progress_stop();
    fflush(stdout);
    fputs("krt: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs(ending, stderr);
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments, "\n");
    va_end(arguments);
    return EXIT_FAILURE;
}

int fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments, "; see krt --help\n");
    va_end(arguments);
    return EXIT_USAGE;
}

int parse_json_option(int argc, char **argv, bool *json)
{
    *json = argc > 1;
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--json") != 0)
            return fail_usage("%s takes only --json, not '%s'", argv[0], argv[i]);
    return 0;
}

static int dispatch(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(int argc, char **argv);
    } commands[] = {{"info", command_info},   {"doctor", command_doctor},   {"run", command_run},
                    {"bench", command_bench}, {"compile", command_compile}, {TRIAL_COMMAND, command_try_device}};
    if (argc < 2) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0 || strcmp(argv[1], "help") == 0)
            return fputs(usage, stdout) < 0;
    if (strcmp(argv[1], "--version") == 0)
        return printf("krt %s\n", krt_version()) < 0;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return fail_usage("'%s' is not a command: there are info, doctor, run, bench and compile", argv[1]);
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc, argv);
    return fflush(stdout) != 0 || ferror(stdout) ? fail("cannot write the output") : status;
}
