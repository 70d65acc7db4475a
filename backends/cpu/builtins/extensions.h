/* extensions.h: the OpenCL extensions that the built-ins implement. The device and the front end both state these. */
#ifndef KRT_BUILTINS_EXTENSIONS_H
#define KRT_BUILTINS_EXTENSIONS_H

#define BUILTINS_JOIN_EXTENSIONS(between)                                                                              \
    "cl_khr_byte_addressable_store" between "cl_khr_fp64" between "cl_khr_global_int32_base_atomics" between           \
    "cl_khr_global_int32_extended_atomics" between "cl_khr_local_int32_base_atomics" between                           \
    "cl_khr_local_int32_extended_atomics" between "cl_khr_int64_base_atomics" between "cl_khr_int64_extended_atomics"

/* In the form of CL_DEVICE_EXTENSIONS. */
#define BUILTINS_EXTENSIONS BUILTINS_JOIN_EXTENSIONS(" ")
/* For clang, after -Xclang. */
#define BUILTINS_CLANG_EXTENSIONS "-cl-ext=-all,+" BUILTINS_JOIN_EXTENSIONS(",+")

#endif
