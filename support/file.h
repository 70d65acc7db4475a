/* file.h: whole files. A function that returns int gives 0 or an errno value. */
#ifndef KRT_SUPPORT_FILE_H
#define KRT_SUPPORT_FILE_H

#include "support/text.h"

/* Appends all that is left to read. EFBIG if that is more than `max_bytes`. */
int krt_read_all(int descriptor, size_t max_bytes, krt_text *contents);
int krt_read_file(const char *path, size_t max_bytes, krt_text *contents);

int krt_write_all(int descriptor, const void *data, size_t bytes);

/* Creates the folder and its missing parents, for this user only. */
int krt_make_dirs(const char *path);

/* The absolute folder of the shared object that holds `address`, which the caller frees. NULL sets errno. */
char *krt_module_dir(const void *address);

/* strerror, but safe on any thread and always in English. */
const char *krt_errno_text(int error);

#endif
