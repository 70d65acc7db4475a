/* cli.h: what the commands of `krt` share. */
#ifndef KRT_CLI_H
#define KRT_CLI_H

#include "bound.h"

#include <jansson.h>

#define EXIT_USAGE 2

/* Each takes its own name as argv[0], and returns the exit status. */
int command_info(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_run(int argc, char **argv);
int command_bench(int argc, char **argv);

/* `krt doctor` runs this in a child for each device. */
#define TRIAL_COMMAND "try-device"
#define TRIAL_MARK "\nverdict:" /* Then what went wrong, if anything did, and a NUL. Drivers print things too. */
#define TRIAL_FIX "update or reinstall the driver, and until then leave it out with KRT_BACKEND or KRT_DEVICE"
int command_try_device(int argc, char **argv);

/* Both print "krt: " and the message on stderr, and return the exit status. */
__attribute__((format(printf, 1, 2))) int fail(const char *format, ...);
__attribute__((format(printf, 1, 2))) int fail_usage(const char *format, ...);

/* For the commands whose only option is --json. Returns 0 or the exit status. */
int parse_json_option(int argc, char **argv, bool *json);

/* json.c */
json_t *json_text(const char *text); /* Takes what is not UTF-8 too, as drivers' strings and paths may be. */
int print_json(json_t *document);    /* Takes the document, which is NULL if memory ran out. */

/* request.c: what `krt run` and `krt bench` are asked to launch. */
typedef struct request {
    const char *path;
    const char *png;
    unsigned repeat;
    launch launch;
} request;

/* Returns 0 or the exit status. Only `krt run` has options. Call launch_release either way. */
int request_parse(request *self, int argc, char **argv, bool has_options);

/* Builds the file's kernel for a device, or for the best one. Returns NULL with the reason in krt_last_error(). */
krt_kernel *request_kernel(const request *self, krt_device *device);

/* image.c: the first output of a two-dimensional launch as a picture. Both return 0 or the exit status. */
int image_check(const launch *from);
int image_write(const launch *from, const char *path);

#endif
