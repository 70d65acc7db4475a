/*
 * fake_cl.h: how a test steers and watches the fake OpenCL driver.
 *
 * The fake is a real ICD that poses as a discrete GPU. It keeps its own device memory, commits it at first use, holds
 * callers to OpenCL 1.2's rules, and runs nothing until someone waits. pocl executes the kernels underneath.
 *
 * Settings are "key=value,key=value", read from FAKE_CL when the driver loads (FAKE_CL_SECOND for the second copy)
 * and from fake_cl_configure() later. An unknown key aborts.
 *
 *   name=, platform=, suffix=, vendor=, driver_version=     what it calls itself; suffix=NV adds NVIDIA's quirks
 *   devices=1          0 makes clGetDeviceIDs fail and leave its count unwritten
 *   type=4             cl_device_type
 *   integrated=0       shares memory with the host
 *   shadow=0           keeps its own copy of host memory that it is lent, and writes that back only for a map
 *   available=1, compiler=1, fp64=1, units=16
 *   kernel_group=1024  the work-group size that it promises for each kernel
 *   registers=0        that a work-item needs, of 65,536 for its group, unless -cl-nv-maxrregcount says fewer
 *   build_ms=0         added to each build from source
 *   pci_bus=0          the first device's bus; 0 means no PCI query
 *   memory=, max_alloc=, max_contexts=, max_programs=       1 GiB, 256 MiB, 23 and no limit
 *   fail=FUNCTION:CODE every call of FUNCTION returns CODE; "fail=" ends that
 *   fail_at=N          the Nth call from now fails, releases aside; with lasting=1 all later ones too; 0 ends that
 *   abort=FUNCTION, exit=FUNCTION, hang=FUNCTION            what that call does instead of returning
 *   kernel_fault=CODE  launches are accepted, then end with CODE
 *   refuse_binaries=0
 *   meddle=0           listing devices changes signal handlers, the signal mask, affinity and the rounding mode
 *   inert=0            never load pocl: kernels do nothing, and each of their parameters is a `global int *`
 *
 * Counters: calls, faults, builds, binary_loads, launches, bytes_written, bytes_read, contexts_created, waits; the last
 * launch's group_items; and what is alive now: contexts, queues, buffers, bytes, pinned_buffers, pinned_bytes,
 * programs, kernels, events.
 */
#ifndef KRT_FAKE_CL_H
#define KRT_FAKE_CL_H

#include <dlfcn.h>
#include <stdlib.h>

/* FAKE_CL_LIBRARY, the driver's path, comes with the CMake target krt_fake_cl_control. */
static inline void *fake_cl_symbol(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_NOW);
    void *symbol = handle ? dlsym(handle, name) : NULL;
    if (!symbol)
        abort();
    return symbol;
}

static inline void fake_cl_configure(const char *settings)
{
    ((void (*)(const char *))fake_cl_symbol(FAKE_CL_LIBRARY, "fake_configure"))(settings);
}

static inline long fake_cl_count(const char *counter)
{
    return ((long (*)(const char *))fake_cl_symbol(FAKE_CL_LIBRARY, "fake_count"))(counter);
}

#endif
