/* array_file.h: arrays in NumPy's .npy files and in raw files. */
#ifndef KRT_ARRAY_FILE_H
#define KRT_ARRAY_FILE_H

#include "launch.h"
#include "support/text.h"

/*
 * Loads argument->path. What the argument already says has to match the file: its type unless that is
 * LAUNCH_TYPE_COUNT, and its shape unless its rank is 0. A NumPy array with no axes becomes a scalar.
 */
bool array_file_read(launch *self, launch_argument *argument);

/* Appends what goes before the elements in a file of this name: nothing unless it ends in .npy. */
void array_file_header(const launch_argument *argument, const char *path, krt_text *header);

#endif
