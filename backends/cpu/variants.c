/* variants.c: a kernel's machine code, compiled for the kinds of launch that it gets. */
#include "builtins/printf_host.h"
#include "cpu.h"
#include "support/file.h"
#include "support/hash.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Later local sizes and counts share code that takes any, so a program that keeps changing them stops compiling. */
#define MAX_LOCAL_SIZES 4u
#define MAX_SETS_OF_COUNTS 4u
#define MAX_VALUES_OF_A_COUNT 2
#define LIBRARY_PATH_BYTES 256

/*
 * dlopen gives back the old library for a name that it has seen, and descriptor numbers come round again. Spelling a
 * serial number into the path, as "./" and "/", lets each descriptor be closed instead of held for as long as its code.
 * The path has the thread's number, not "self", so that a debugger finds the file too.
 */
static void write_unique_path(int descriptor, char path[LIBRARY_PATH_BYTES])
{
    static _Atomic uint64_t serial;
    char thread[64] = "";
    int length = snprintf(path, LIBRARY_PATH_BYTES, "/proc/%s/fd/",
                          readlink("/proc/thread-self", thread, sizeof thread - 1) > 0 ? thread : "self");
    for (uint64_t bits = ++serial; bits; bits >>= 1)
        length += sprintf(path + length, bits & 1 ? "./" : "/");
    sprintf(path + length, "%d", descriptor);
}

static bool find_form(void *library, const char *entry_symbol, const char *layout_symbol, cpu_form *form)
{
    const void *entry = dlsym(library, entry_symbol);
    const krt_cpu_layout *layout = dlsym(library, layout_symbol);
    if (!entry || !layout || layout->abi_version != KRT_CPU_ABI_VERSION)
        return false;
    memcpy(&form->entry, &entry, sizeof entry);
    form->layout = *layout;
    return true;
}

/* From memory, since the cache may be on a disk that forbids running code. */
static krt_status load_library(const char *name, const char *code, size_t bytes, cpu_variant *variant)
{
    struct rlimit limit;
    /* The limit covers files in memory too, and a write past it would kill the process. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                              "the code of kernel '%s' has %zu bytes, which is over the limit on file sizes; raise it "
                              "with ulimit -f",
                              name, bytes);
    char path[LIBRARY_PATH_BYTES];
    snprintf(path, 128, "krt-kernel-%s", name);
    const int descriptor = memfd_create(path, MFD_CLOEXEC);
    const int error = descriptor < 0 ? errno : krt_write_all(descriptor, code, bytes);
    if (!error) {
        write_unique_path(descriptor, path);
        variant->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    if (descriptor >= 0)
        close(descriptor);
    if (error)
        return cpu.host->fail(KRT_ERROR_OUT_OF_MEMORY,
                              "out of memory or descriptors for the code of kernel '%s' (%s); free some", name,
                              krt_errno_text(error));
    if (!variant->library)
        return cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                              "cannot load the code of kernel '%s': %s; check that /proc is mounted, and that the "
                              "process has memory and descriptors to spare and may run code from memory",
                              name, dlerror());

    if (!find_form(variant->library, KRT_CPU_ENTRY_SYMBOL, KRT_CPU_LAYOUT_SYMBOL, &variant->forms[0]))
        return cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                              COMPILER_PROGRAM " and cpu.so are from different builds; install KRT again");
    find_form(variant->library, KRT_CPU_RIVAL_ENTRY_SYMBOL, KRT_CPU_RIVAL_LAYOUT_SYMBOL, &variant->forms[1]);
    builtins_connect_printf(variant->library);
    return KRT_OK;
}

static krt_status compile(const cpu_program *program, const char *name, const cpu_target *target,
                          const krt_cpu_variant *assumes, krt_text *entry)
{
    const uint64_t bitcode = header_of(program->image)->bitcode;
    char subject[160], processor[32];
    snprintf(subject, sizeof subject, "kernel '%.128s'", name);
    snprintf(processor, sizeof processor, "%s%s", target->native ? NATIVE_WITHIN : "", target->cpu);
    message request = {.kind = REQUEST_KERNEL}, reply;
    request.fields[KERNEL_BITCODE] = (message_field){program->image + bitcode, program->image_bytes - bitcode};
    request.fields[KERNEL_NAME] = (message_field){name, strlen(name)};
    request.fields[KERNEL_VARIANT] = (message_field){(const char *)assumes, sizeof *assumes};
    request.fields[KERNEL_CPU] = (message_field){processor, strlen(processor)};
    const krt_status status = cpu_compile(&request, subject, &reply);
    if (status != KRT_OK)
        return status;
    krt_text_append(entry, reply.fields[REPLY_TEXT].data, strlen(reply.fields[REPLY_TEXT].data) + 1);
    krt_text_append(entry, reply.fields[REPLY_RESULT].data, reply.fields[REPLY_RESULT].size);
    free(reply.storage);
    return entry->failed ? cpu_out_of_memory("a kernel's code") : KRT_OK;
}

krt_status cpu_find_code(const cpu_program *program, const char *name, const cpu_target *target,
                         const krt_cpu_variant *assumes, krt_text *entry)
{
    krt_key key = krt_hash(program->key, &target->key, sizeof target->key);
    key = krt_hash(krt_hash_string(key, name), assumes, sizeof *assumes);
    void *loaded = NULL;
    if (program->cacheable && cpu.host->cache_load(key, &loaded, &entry->length)) {
        entry->data = loaded;
        return KRT_OK;
    }
    const krt_status status = compile(program, name, target, assumes, entry);
    if (status == KRT_OK && program->cacheable)
        cpu.host->cache_store(key, entry->data, entry->length);
    return status;
}

static krt_status load_entry(const cpu_kernel *kernel, message_field entry, cpu_variant *variant)
{
    const size_t start = strlen(entry.data) + 1;
    cpu.host->log(KRT_LOG_INFO, "cpu: kernel '%s'%s: %s", kernel->name,
                  kernel->program->embedded ? " (precompiled)" : "", entry.data);
    return load_library(kernel->name, entry.data + start, entry.size - start, variant);
}

static krt_status obtain_code(const cpu_kernel *kernel, cpu_variant *variant)
{
    if (kernel->program->embedded) {
        const message_field code = cpu_embedded_code(kernel->program->embedded, kernel->name, &variant->assumes);
        return code.data ? load_entry(kernel, code, variant)
                         : cpu.host->fail(KRT_ERROR_DEVICE_UNAVAILABLE,
                                          "the embedded program has lost its code; run krt compile again");
    }
    krt_text entry = {};
    krt_status status = cpu_find_code(kernel->program, kernel->name, &cpu.target, &variant->assumes, &entry);
    if (status == KRT_OK)
        status = load_entry(kernel, (message_field){entry.data, entry.length}, variant);
    krt_text_free(&entry);
    return status;
}

void cpu_release_variant(cpu_variant *variant)
{
    if (variant->library)
        dlclose(variant->library);
    free(variant);
}

static cpu_variant *find_exact(const cpu_kernel *kernel, unsigned count, const krt_cpu_variant *wanted)
{
    for (unsigned i = 0; i < count; i++)
        if (memcmp(&kernel->variants[i]->assumes, wanted, sizeof *wanted) == 0)
            return kernel->variants[i];
    return NULL;
}

/* A parameter that has had two other values is more of a step than a count. */
static void forget_changing_counts(const cpu_kernel *kernel, unsigned count, krt_cpu_variant *wanted)
{
    for (uint32_t left = kernel->counts; left; left &= left - 1) {
        const int parameter = __builtin_ctz(left);
        uint32_t values = 0;
        for (unsigned i = 0; i < count; i++)
            values |= 1u << kernel->variants[i]->assumes.counts[parameter];
        if (!(values >> wanted->counts[parameter] & 1) && __builtin_popcount(values >> 1) >= MAX_VALUES_OF_A_COUNT)
            wanted->counts[parameter] = 0;
    }
}

/* Where the bounds leave no room for `wanted`, weakens it. The last place is kept for the generic variant. */
static cpu_variant *find_loaded(const cpu_kernel *kernel, krt_cpu_variant *wanted)
{
    const unsigned count = atomic_load_explicit(&kernel->variant_count, memory_order_acquire);
    cpu_variant *found = find_exact(kernel, count, wanted);
    if (found)
        return found;
    unsigned local_sizes = 0, sets_of_counts = 0;
    for (unsigned i = 0; i < count; i++) {
        const krt_cpu_variant *loaded = &kernel->variants[i]->assumes;
        const bool has_counts = memcmp(loaded->counts, (krt_cpu_variant){}.counts, sizeof loaded->counts) != 0;
        sets_of_counts += has_counts;
        local_sizes += loaded->local[0] && !has_counts;
    }
    const bool full = count + 1 >= CPU_MAX_VARIANTS;
    forget_changing_counts(kernel, count, wanted);
    found = find_exact(kernel, count, wanted);
    if (!found && (full || sets_of_counts >= MAX_SETS_OF_COUNTS)) {
        memset(wanted->counts, 0, sizeof wanted->counts);
        found = find_exact(kernel, count, wanted);
    }
    if (!found && (full || local_sizes >= MAX_LOCAL_SIZES)) {
        memset(wanted->local, 0, sizeof wanted->local);
        found = find_exact(kernel, count, wanted);
    }
    if (found || !full)
        return found;
    *wanted = (krt_cpu_variant){.lanes = wanted->lanes};
    return find_exact(kernel, count, wanted);
}

static krt_status add_variant(cpu_kernel *kernel, const krt_cpu_variant *wanted, cpu_variant **variant)
{
    cpu_variant *added = calloc(1, sizeof *added);
    if (!added)
        return cpu_out_of_memory("a kernel's code");
    added->assumes = *wanted;
    const krt_status status = obtain_code(kernel, added);
    if (status != KRT_OK) {
        cpu_release_variant(added);
        return status;
    }
    kernel->variants[kernel->variant_count] = *variant = added;
    kernel->variant_count++;
    return KRT_OK;
}

krt_status cpu_find_variant(cpu_kernel *kernel, krt_cpu_variant wanted, cpu_variant **variant, uint64_t *build_ns)
{
    if ((*variant = find_loaded(kernel, &wanted)))
        return KRT_OK;
    const uint64_t start = krt_now_ns();
    cpu_take_turn(&kernel->turn);
    *variant = find_loaded(kernel, &wanted);
    const krt_status status = *variant ? KRT_OK : add_variant(kernel, &wanted, variant);
    cpu_end_turn(&kernel->turn);
    *build_ns = krt_now_ns() - start;
    return status;
}
