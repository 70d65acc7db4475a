/* unload.c: a host that loads libkrt by itself, and closes it with work in flight. */
#include <dlfcn.h>
#include <krt/krt.h>
#include <stdio.h>
#include <unistd.h>

#define FIND(name) ((typeof(name) *)dlsym(library, #name))

enum {
    COUNT = 1 << 20,
    ROUNDS = 3,
};

int main(void)
{
    static int data[COUNT];
    static krt_job *volatile jobs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        void *library = dlopen(KRT_LIBRARY, RTLD_NOW);
        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        krt_kernel *kernel = NULL;
        krt_buffer *buffer = NULL;
        krt_job *job = NULL;
        if (FIND(krt_kernel_create)(NULL, "kernel void k(global int *x) { x[get_global_id(0)]++; }", "k", &kernel) ||
            FIND(krt_runv)(kernel, krt_range1(COUNT), krt_args(krt_array(data, COUNT))) ||
            FIND(krt_buffer_create)(NULL, sizeof data, NULL, &buffer) ||
            FIND(krt_startv)(&job, kernel, krt_range1(COUNT), krt_args(krt_buf(buffer)))) {
            fprintf(stderr, "%s\n", FIND(krt_last_error)());
            return 1;
        }
        jobs[round] = job;
        FIND(krt_buffer_release)(buffer);
        dlclose(library);
        usleep(10000);
    }
    return jobs[0] && data[COUNT - 1] == ROUNDS ? 0 : 1;
}
