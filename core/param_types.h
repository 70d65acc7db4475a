/* param_types.h: which host types and values a parameter takes. Messages leave out which argument it is. */
#ifndef KRT_CORE_PARAM_TYPES_H
#define KRT_CORE_PARAM_TYPES_H

#include "arguments.h"

/* Appends, for example, "global const real *x". */
void describe_param(const krt_param *param, krt_text *text);

krt_status convert_value(const krt_param *param, const krt_arg *arg, scalar *value);
krt_status check_array_type(const krt_param *param, const krt_arg *arg, size_t bytes);
krt_status check_slice_start(const krt_param *param, size_t offset);
krt_status check_value_bytes(const krt_param *param, size_t bytes);

#endif
