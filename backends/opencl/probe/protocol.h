/*
 * protocol.h: what krt-opencl-probe tells the application.
 *
 *     krt-opencl-probe list [LIBRARY]    opens the loader, lists every device, and explains what is missing
 *     krt-opencl-probe driver LIBRARY    lists the devices of one driver, without the loader
 *     krt-opencl-probe build LIBRARY NAME DRIVER_VERSION    compiles for that device, until its input ends
 *
 * A builder sends one byte when it is ready. It then reads options and a source, and answers with a binary, which is
 * empty if the build failed. Each of the three is a uint64_t length and that many bytes.
 *
 * The output of the others is a series of records: a tag byte and two C strings. Each is sent as soon as it is known,
 * so what arrived before a crash says where the crash happened.
 */
#ifndef KRT_OPENCL_PROTOCOL_H
#define KRT_OPENCL_PROTOCOL_H

#define OCL_PROBE_PROGRAM "krt-opencl-probe"

typedef enum ocl_tag {
    OCL_TAG_NONE = 0,
    OCL_TAG_LOADER = 'L',       /* The library that is being opened. The last one counts. */
    OCL_TAG_FOLDER = 'F',       /* The folder whose .icd files the loader reads. */
    OCL_TAG_DRIVER = 'D',       /* A library that the loader will try, and the file or variable that names it. */
    OCL_TAG_LISTED = 'S',       /* The listing came back. */
    OCL_TAG_OPENCL = 'O',       /* It had something for the opencl backend. */
    OCL_TAG_STARVED = 'M',      /* A driver claimed to be out of memory even in a fresh process. */
    OCL_TAG_WATCH = 'W',        /* A file whose change voids this report. */
    OCL_TAG_UNSETTLED = 'U',    /* A repair could void this report without changing any of those files. */
    OCL_TAG_ABOUT_BOTH = 'b',   /* A reason and a fix, for both backends, */
    OCL_TAG_ABOUT_OPENCL = 'o', /* for opencl, */
    OCL_TAG_ABOUT_POCL = 'p',   /* and for pocl. */
    OCL_TAG_END = 'E',
} ocl_tag;

#endif
