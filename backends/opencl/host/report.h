/* report.h: the verdict of the child process that tries the drivers first. Core calls in here one thread at a time. */
#ifndef KRT_OPENCL_REPORT_H
#define KRT_OPENCL_REPORT_H

#include "backends/opencl/host/host.h"
#include "backends/opencl/probe/protocol.h"

typedef struct ocl_record {
    ocl_tag tag;
    const char *first, *second;
} ocl_record;

/* Steps through the report of ocl_probe. Start from a zeroed record. */
bool ocl_next_record(ocl_record *record);

/* The first string of the last record with this tag, or NULL. */
const char *ocl_reported(ocl_tag tag);

/* The path of krt-opencl-probe, which the caller frees, or NULL. */
char *ocl_probe_program(void);

bool ocl_pocl_is_registered(void);

#endif
