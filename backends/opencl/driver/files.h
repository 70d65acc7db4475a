/* files.h: finds libraries without loading them, and writes the shell commands that fixes are made of. */
#ifndef KRT_OPENCL_FILES_H
#define KRT_OPENCL_FILES_H

#include "support/text.h"

#include <limits.h>

typedef enum ocl_file_kind {
    OCL_FILE_MISSING,
    OCL_FILE_UNREADABLE,
    OCL_FILE_NOT_ELF,
    OCL_FILE_FOREIGN, /* Built for another architecture. */
    OCL_FILE_LIBRARY,
} ocl_file_kind;

/* Where the dynamic linker would look for `name`. Gives the best kind of file found there, and its path. */
ocl_file_kind ocl_locate(const char *name, char path[PATH_MAX]);

/* Glob patterns of folders that vendors install into, and that the dynamic linker may not know. NULL ends them. */
extern const char *const ocl_vendor_folders[];

/* Looks in those folders for a library whose name matches the glob `pattern`. */
bool ocl_locate_elsewhere(const char *pattern, char path[PATH_MAX]);

/* What goes before /dev, /sys and the vendors' folders: "", unless a test has set KRT_TEST_ROOT. */
const char *ocl_root(void);

/* NULL if the variable is unset or empty. */
const char *ocl_variable(const char *name);

const char *ocl_base_name(const char *path);
bool ocl_is_icd_file(const char *path);
bool ocl_names_pocl(const char *library);

/* "sudo " if changing `path` takes it, or "". */
const char *ocl_sudo_for(const char *path);

/* Appends `word`, in quotes if a shell would take it apart. */
void ocl_add_word(krt_text *command, const char *word);

/* Appends the command that makes the file `icd` name `library`. */
void ocl_add_registration(krt_text *command, const char *library, const char *icd);

#endif
