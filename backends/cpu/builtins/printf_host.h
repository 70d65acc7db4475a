/* printf_host.h: the application's side of a kernel's printf. */
#ifndef KRT_BUILTINS_PRINTF_HOST_H
#define KRT_BUILTINS_PRINTF_HOST_H

#include "printf_abi.h"

printf_hook builtins_printf;

/* Call once on each compiled kernel's dlopen handle, before it runs. Does nothing if the kernel has no printf. */
void builtins_connect_printf(void *library);

#endif
