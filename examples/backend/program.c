/* program.c: finds the kernels in a source, wraps each in a loop over its range, and has the C compiler build that. */
#include "serial.h"

#include <dlfcn.h>
#include <regex.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char prelude[] =
    "#include <string.h>\n#include <tgmath.h>\n"
    "#define kernel static\n#define __kernel static\n#define global\n#define __global\n"
    "typedef unsigned char uchar; typedef unsigned short ushort; typedef unsigned uint; typedef unsigned long ulong;\n"
    "static _Thread_local struct { size_t id[3]; const size_t *offset, *size; } item_;\n"
    "#define get_global_id(axis) (item_.offset[axis] + item_.id[axis])\n"
    "#define get_global_size(axis) item_.size[axis]\n"
    "#define EACH_(axis) for (item_.id[axis] = 0; item_.id[axis] < item_.size[axis]; item_.id[axis]++)\n"
    "#define VALUE_(type, from) (*(type *)memcpy(&(type){0}, from, sizeof(type)))\n";

/* Any other type is reported as unknown, and core then takes only krt_bytes for it. */
static void resolve_type(krt_param *param)
{
    static const struct {
        const char *name;
        krt_type type;
        size_t bytes;
    } types[] = {{"char", KRT_TYPE_CHAR, 1},     {"uchar", KRT_TYPE_UCHAR, 1}, {"short", KRT_TYPE_SHORT, 2},
                 {"ushort", KRT_TYPE_USHORT, 2}, {"int", KRT_TYPE_INT, 4},     {"uint", KRT_TYPE_UINT, 4},
                 {"long", KRT_TYPE_LONG, 8},     {"ulong", KRT_TYPE_ULONG, 8}, {"float", KRT_TYPE_FLOAT, 4},
                 {"double", KRT_TYPE_DOUBLE, 8}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(types[i].name, param->type_name) == 0) {
            param->type = types[i].type;
            param->bytes = types[i].bytes;
        }
    }
}

/* Takes `[global] [const] TYPE [*] NAME`. */
static bool read_param(char *text, krt_param *param)
{
    *param = (krt_param){.space = strchr(text, '*') ? KRT_SPACE_GLOBAL : KRT_SPACE_VALUE, .lanes = 1};
    size_t words = 0;
    for (const char *word; (word = strsep(&text, " \t\r\n*"));) {
        if (strcmp(word, "const") == 0)
            param->is_const |= words == 0;
        else if (*word && strcmp(word, "global") != 0 && strcmp(word, "__global") != 0)
            *(words++ ? &param->name : &param->type_name) = word;
    }
    if (words == 2)
        resolve_type(param);
    return words == 2;
}

static bool read_params(char *list, kernel *into)
{
    for (char *text; list && *list && (text = strsep(&list, ",")); into->param_count++)
        if (into->param_count == MAX_PARAMS || !read_param(text, &into->params[into->param_count]))
            return false;
    return true;
}

static bool find_kernels(program *self)
{
    regex_t head;
    if (regcomp(&head, "kernel\\s+void\\s+(\\w+)\\s*\\(([^)]*)\\)", REG_EXTENDED) != 0)
        return false;
    bool understood = true;
    regmatch_t parts[3];
    for (char *rest = self->text; understood && regexec(&head, rest, 3, parts, 0) == 0; rest += parts[0].rm_eo) {
        rest[parts[1].rm_eo] = rest[parts[2].rm_eo] = '\0';
        understood =
            self->kernel_count < MAX_KERNELS && read_params(rest + parts[2].rm_so, &self->kernels[self->kernel_count]);
        if (understood)
            self->names[self->kernel_count++] = rest + parts[1].rm_so;
    }
    regfree(&head);
    return understood;
}

static bool write_c(const program *self, const char *source, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    fprintf(file, "%s%s\n", prelude, source);
    for (size_t k = 0; k < self->kernel_count; k++) {
        fprintf(file,
                "void run_%zu_(const size_t *offset_, const size_t *size_, void *const *arguments_) {\n"
                "item_.offset = offset_; item_.size = size_; EACH_(2) EACH_(1) EACH_(0) %s(",
                k, self->names[k]);
        for (size_t i = 0; i < self->kernels[k].param_count; i++) {
            const krt_param *param = &self->kernels[k].params[i];
            fprintf(file, "%sVALUE_(%s, %sarguments_[%zu])", i ? ", " : "",
                    param->space == KRT_SPACE_VALUE ? param->type_name : "void *",
                    param->space == KRT_SPACE_VALUE ? "" : "&", i);
        }
        fputs(");\n}\n", file);
    }
    return fclose(file) == 0;
}

/* The compiler's messages become the error. */
static krt_status compile(const char *c_path, const char *library_path)
{
    FILE *log = tmpfile();
    if (!log)
        return core->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "cannot write in /tmp; free some space there");
    const char *const words[] = {
        compiler, "-g", "-O1",        "-shared", "-fPIC", "-Werror=implicit-function-declaration",
        c_path,   "-o", library_path, "-lm",     NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    if (posix_spawn(&child, compiler, &actions, NULL, (char *const *)words, environ) == 0)
        waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);

    char messages[2048] = "";
    const bool has_messages = pread(fileno(log), messages, sizeof messages - 1, 0) > 0;
    fclose(log);
    if (access(library_path, F_OK) == 0)
        return KRT_OK;
    return has_messages ? core->fail(KRT_ERROR_COMPILE, "this is not plain C:\n%s", messages)
                        : core->fail(KRT_ERROR_COMPILER_FAILED, "%s did not run; check SERIAL_CC", compiler);
}

static krt_status load(program *self, const char *source)
{
    char folder[] = "/tmp/serial-XXXXXX", c_path[64], library_path[64];
    const bool has_folder = mkdtemp(folder);
    snprintf(c_path, sizeof c_path, "%s/kernels.c", folder);
    snprintf(library_path, sizeof library_path, "%s/kernels.so", folder);
    krt_status status = has_folder && write_c(self, source, c_path)
                            ? compile(c_path, library_path)
                            : core->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "cannot write in /tmp; free some space there");
    if (status == KRT_OK && !(self->library = dlopen(library_path, RTLD_NOW)))
        status = core->fail(KRT_ERROR_DEVICE_UNAVAILABLE, "%s; let programs run from /tmp", dlerror());
    if (has_folder) {
        unlink(c_path);
        unlink(library_path);
        rmdir(folder);
    }
    for (size_t k = 0; k < self->kernel_count && status == KRT_OK; k++) {
        char symbol[32];
        snprintf(symbol, sizeof symbol, "run_%zu_", k);
        *(void **)&self->kernels[k].run = dlsym(self->library, symbol);
    }
    return status;
}

krt_status build_program(void *device, const krt_source *source, krt_built *built)
{
    program *self = calloc(1, sizeof *self);
    if (!self || !(self->text = strdup(source->text))) {
        free(self);
        return core->fail(KRT_ERROR_OUT_OF_MEMORY, "out of memory for %s; free some", source->name);
    }
    const krt_status status = find_kernels(self) ? load(self, source->text)
                                                 : core->fail(KRT_ERROR_UNSUPPORTED,
                                                              "%s: serial takes %d kernels of %d parameters like "
                                                              "`global const float *a` or `int n`; use another backend",
                                                              source->name, MAX_KERNELS, MAX_PARAMS);
    if (status == KRT_OK)
        *built = (krt_built){.program = self, .kernel_names = self->names, .kernel_count = self->kernel_count};
    else
        release_program(device, self);
    return status;
}

void release_program(void *device, void *handle)
{
    (void)device;
    program *self = handle;
    if (self->library)
        dlclose(self->library);
    free(self->text);
    free(self);
}
