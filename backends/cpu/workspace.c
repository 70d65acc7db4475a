/* workspace.c: an application's thread may have a tiny stack, so it runs kernels on one of ours. */
#include "cpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

/* As large as a frame can be, so that an overflow cannot step over it. It costs only addresses. */
#define GUARD_BYTES KRT_CPU_MAX_PRIVATE_BYTES

static pthread_key_t key;

/* Moves the stack pointer, calls entry(launch, arguments, scratch, box), and moves it back. Debuggers can unwind it. */
__asm__(".pushsection .text\n"
        ".globl cpu_call_on_stack\n"
        ".hidden cpu_call_on_stack\n"
        ".type cpu_call_on_stack, %function\n"
        ".p2align 4\n"
        "cpu_call_on_stack:\n"
        ".cfi_startproc\n"
#if defined(__x86_64__)
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %r9, %rsp\n"
        "call *%r8\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
#else
        "stp x29, x30, [sp, #-16]!\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\n"
        "mov x29, sp\n"
        ".cfi_def_cfa_register x29\n"
        "mov sp, x5\n"
        "blr x4\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], #16\n"
        ".cfi_def_cfa sp, 0\n"
#endif
        "ret\n"
        ".cfi_endproc\n"
        ".size cpu_call_on_stack, . - cpu_call_on_stack\n"
        ".popsection\n");

/* Only the pages that get used cost memory. */
static char *reserve(size_t bytes)
{
    void *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void release(void *released)
{
    cpu_workspace *workspace = released;
    if (workspace->stack_top)
        munmap(workspace->stack_top - KRT_CPU_STACK_BYTES - GUARD_BYTES, KRT_CPU_STACK_BYTES + GUARD_BYTES);
    if (workspace->scratch)
        munmap(workspace->scratch, workspace->scratch_bytes);
    free(workspace);
}

krt_status cpu_workspaces_open(void)
{
    static bool has_key;
    if (!has_key && pthread_key_create(&key, release) != 0)
        return cpu_out_of_memory("a thread-specific key");
    has_key = true;
    return KRT_OK;
}

static cpu_workspace *create(void)
{
    cpu_workspace *workspace = calloc(1, sizeof *workspace);
    if (!workspace)
        return NULL;
    char *stack = reserve(GUARD_BYTES + KRT_CPU_STACK_BYTES);
    workspace->stack_top = stack ? stack + GUARD_BYTES + KRT_CPU_STACK_BYTES : NULL;
    if (stack && mprotect(stack, GUARD_BYTES, PROT_NONE) == 0 && pthread_setspecific(key, workspace) == 0)
        return workspace;
    release(workspace);
    return NULL;
}

krt_status cpu_find_workspace(size_t scratch_bytes, const cpu_workspace **workspace)
{
    cpu_workspace *own = pthread_getspecific(key);
    if (!own && !(own = create()))
        return cpu_out_of_memory("a kernel's stack");
    if (scratch_bytes > own->scratch_bytes) {
        char *larger = reserve(scratch_bytes);
        if (!larger)
            return cpu_out_of_memory("a kernel's local memory");
        if (own->scratch)
            munmap(own->scratch, own->scratch_bytes);
        own->scratch = larger;
        own->scratch_bytes = scratch_bytes;
    }
    *workspace = own;
    return KRT_OK;
}
