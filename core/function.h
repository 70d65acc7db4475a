/* function.h: C functions as kernels. */
#ifndef KRT_CORE_FUNCTION_H
#define KRT_CORE_FUNCTION_H

#include "arguments.h"

typedef struct c_function {
    instance instance; /* Its handle points here. */
    krt_function *call;
    void *user;
    uint64_t memo;
} c_function;

bool runs_functions(const krt_device_ops *ops);

/* A function takes whatever it is given. Fills in one parameter for each argument. */
void describe_function_params(const krt_arg *args, size_t count, krt_param *params);

void call_function(const bound_arguments *bound);

#endif
