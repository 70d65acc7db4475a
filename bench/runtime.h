/* runtime.h: what a benchmark worker needs of KRT or of plain OpenCL. Any failure ends the process. */
#ifndef BENCH_RUNTIME_H
#define BENCH_RUNTIME_H

#include "die.h"
#include "launch.h"

/* If this names a file, KRT's worker runs that, as `krt compile` would embed it. */
#define PRECOMPILE_VARIABLE "KRT_BENCH_PRECOMPILE"

typedef struct runtime_job runtime_job;

void runtime_open(void);

/* The device and the driver's version. */
void runtime_describe(char *text, size_t size);

/* Builds the kernel, and copies the arrays to buffers unless they are to be used in place. Jobs last until exit. */
runtime_job *runtime_prepare(const char *source, const char *name, const launch *from, bool in_place);

/* One waited launch of a runtime_job, in the form of a timing_work. */
bool runtime_run(void *job);

/* Brings the outputs back into the launch's arrays. */
void runtime_fetch(runtime_job *job);

#endif
