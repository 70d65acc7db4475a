/* cli.h: what the commands of `krt` share. */
#ifndef KRT_CLI_H
#define KRT_CLI_H

#include "bound.h"
#include "support/text.h"

#include <getopt.h>
#include <jansson.h>

#define EXIT_USAGE 2

/* Each takes its own name as argv[0], and returns the exit status. */
int command_info(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_run(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_compile(int argc, char **argv);

/* `krt doctor` runs this in a child for each device. */
#define TRIAL_COMMAND "try-device"
#define TRIAL_MARK "\nverdict:" /* Then what went wrong, if anything did, and a NUL. Drivers print things too. */
#define TRIAL_FIX "update or reinstall the driver, and until then leave it out with KRT_BACKEND or KRT_DEVICE"
int command_try_device(int argc, char **argv);

/* Both print "krt: " and the message on stderr, and return the exit status. */
[[gnu::format(printf, 1, 2)]] int fail(const char *format, ...);
[[gnu::format(printf, 1, 2)]] int fail_usage(const char *format, ...);

/* For the commands whose only option is --json. Returns 0 or the exit status. */
int parse_json_option(int argc, char **argv, bool *json);

/* json.c */
json_t *json_text(const char *text); /* Takes what is not UTF-8 too, as drivers' strings and paths may be. */
int print_json(json_t *document);    /* Takes the document, which is NULL if memory ran out. */

/* options.c: getopt_long over a command's own options, with the build options gathered into one string. */
#define OPTION_MISTAKE '?' /* Already reported. */
int next_option(int argc, char **argv, const char *letters, const struct option *known, krt_text *build_options);

/* request.c: what `krt run` and `krt bench` are asked to launch. */
typedef struct request {
    const char *path;
    const char *kernel; /* Or NULL. */
    krt_text build_options;
    const char *png;
    unsigned repeat;
    bool compare;
    double tolerance;
    const char *saves[LAUNCH_MAX_ARGUMENTS]; /* Each is "PARAMETER=FILE". */
    size_t save_count;
    launch launch;
} request;

/* Returns 0 or the exit status. Only `krt run` has outputs. Call request_release either way. */
int request_parse(request *self, int argc, char **argv, bool has_outputs);
void request_release(request *self);

/* Builds the kernel for a device, or for the best one, and checks the files' types. Prints why it returns NULL. */
krt_kernel *request_kernel(const request *self, krt_device *device);

/* The devices that work, best first. The caller frees the list. Returns 0 or the exit status. */
int usable_devices(krt_candidate **candidates, size_t *count);

/* compare.c: runs on each of the other devices, and compares with what the launch's arrays hold, which it keeps. */
int compare_with_others(request *asked, krt_kernel *first);

/* staging.c: files that replace their old versions all together or not at all. Each returns 0 or the exit status. */
typedef struct staging {
    krt_text files;
} staging;

int staging_check(const char *path); /* Whether it could be written. */
int staging_add(staging *self, const char *path, const krt_text *head, const void *body, size_t body_bytes);
int staging_finish(staging *self, int status); /* Keeps the files only if `status` is 0. */

/* image.c: the first output of a two-dimensional launch as a picture. Both return 0 or the exit status. */
int image_check(const launch *from);
int image_write(const launch *from, staging *files, const char *path);

/* progress.c: a line on the terminal that tells what is taking long. Stop it before printing. */
void progress_start(const char *activity, const char *subject, unsigned steps);
void progress_step(void);
void progress_stop(void);

/* crash.c: from now on, a kernel that crashes this process gets an explanation. */
void explain_crashes(const launch *running);

/* embedding.c and wrappers.c: the C source and the header that `krt compile` writes. */
#define GENERATED_NOTICE "/* Written by krt compile. Do not edit. */\n"
void write_declarations(krt_text *code, const char *symbol);
void write_embedding(krt_text *code, const char *symbol, const krt_embedded *embedded, krt_program *program);
krt_status write_wrappers(krt_text *code, const char *symbol, krt_program *program);

#endif
