/*
 * precompiled.c: compiles a program for machines that have no compiler, and picks from the result there.
 *
 * The binaries are the program's image without its bitcode, and for each kernel and instruction set the variants
 * that launches are likely to want. The generic variant is always among them, so every launch finds code.
 */
#include "cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_FACTS (KRT_CPU_DISJOINT | KRT_CPU_COMPACT)
#define TAG_BYTES 64
#define DECLINED "not vectorized"

/* Nothing tells the counts ahead of time. */
#define STORED_VARIANT_BYTES offsetof(krt_cpu_variant, counts)

/* A binary of code is that much of a variant, the kernel's name and a NUL, and then what cpu_find_code gives. */
typedef struct order {
    const char *name;
    cpu_target target;
    krt_cpu_variant variant;
    krt_text code;
    bool compiled;
} order;

typedef struct orders {
    const cpu_program *program;
    krt_text list;
} orders;

/* `part` is "image" or an instruction set. */
static void write_tag(const char *part, char tag[TAG_BYTES])
{
    cpu_target baseline;
    cpu_portable_target(0, &baseline);
    snprintf(tag, TAG_BYTES, "cpu/%u.%u/%s/%s", KRT_CPU_ABI_VERSION, IMAGE_VERSION, baseline.cpu, part);
}

const krt_binary *cpu_embedded_image(const krt_source *source)
{
    char tag[TAG_BYTES];
    if (!source->binary_count)
        return NULL;
    write_tag("image", tag);
    for (size_t i = 0; i < source->binary_count; i++)
        if (strcmp(source->binaries[i].tag, tag) == 0 && source->binaries[i].bytes > sizeof(image_header))
            return &source->binaries[i];
    return NULL;
}

/* Higher is faster, and 0 means that the code would be wrong. */
static int suitability(const krt_cpu_variant *offered, const krt_cpu_variant *wanted)
{
    const bool knows_local = offered->local[0] != 0;
    if ((offered->facts & ~wanted->facts) ||
        (knows_local && memcmp(offered->local, wanted->local, sizeof offered->local) != 0))
        return 0;
    const bool suits_rows = !((offered->narrow_axes ^ wanted->narrow_axes) & 1);
    const int axes_suited = 3 - __builtin_popcount(offered->long_axes ^ wanted->long_axes);
    return 1 + 256 * knows_local + 64 * axes_suited + 32 * suits_rows + __builtin_popcount(offered->facts);
}

message_field cpu_embedded_code(const krt_source *source, const char *name, const krt_cpu_variant *wanted)
{
    char tag[TAG_BYTES];
    write_tag(cpu.target.cpu, tag);
    const size_t head = STORED_VARIANT_BYTES + strlen(name) + 1;
    message_field best = {};
    int best_score = 0;
    for (const krt_binary *each = source->binaries; each < source->binaries + source->binary_count; each++) {
        const char *data = each->data;
        if (strcmp(each->tag, tag) != 0 || each->bytes <= head || strcmp(data + STORED_VARIANT_BYTES, name) != 0)
            continue;
        krt_cpu_variant offered = {};
        memcpy(&offered, data, STORED_VARIANT_BYTES);
        const int score = suitability(&offered, wanted);
        if (score > best_score) {
            best_score = score;
            best = (message_field){data + head, each->bytes - head};
        }
    }
    return best;
}

static void add_order(orders *all, order like, uint32_t facts, const uint32_t local[3])
{
    like.variant.facts = facts;
    memcpy(like.variant.local, local, sizeof like.variant.local);
    krt_text_append(&all->list, &like, sizeof like);
}

static void order_variants(orders *all, const image_kernel *kernel, const cpu_target *target)
{
    static const uint32_t facts[] = {0, KRT_CPU_COMPACT, USUAL_FACTS, USUAL_FACTS | KRT_CPU_EXCEEDS_CACHE,
                                     KRT_CPU_DISJOINT | KRT_CPU_EXCEEDS_CACHE};
    /* By dimensions: the local sizes that kernels for GPUs are launched with most. */
    static const uint32_t usual_locals[3][5][3] = {{{32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}},
                                                   {{8, 8, 1}, {16, 16, 1}, {32, 8, 1}, {32, 32, 1}},
                                                   {{4, 4, 4}, {8, 8, 4}, {8, 8, 8}}};
    order like = {.name = all->program->image + kernel->name,
                  .target = *target,
                  .variant.long_axes = (1u << kernel->dimensions) - 1};
    uint32_t required[3] = {};
    for (int axis = 0; axis < 3 && kernel->uses_group; axis++)
        required[axis] = (uint32_t)kernel->required_local[axis];

    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        add_order(all, like, facts[i], i ? required : (uint32_t[3]){});
    for (size_t i = 0; kernel->uses_group && !required[0] && usual_locals[kernel->dimensions - 1][i][0]; i++)
        add_order(all, like, USUAL_FACTS, usual_locals[kernel->dimensions - 1][i]);
    if (kernel->uses_group)
        return;
    order narrow = like;
    narrow.variant.narrow_axes = like.variant.long_axes;
    add_order(all, narrow, USUAL_FACTS, required);
    /* A single row or column. */
    for (unsigned axis = 0; axis < kernel->dimensions && kernel->dimensions > 1; axis++) {
        like.variant.long_axes = 1u << axis;
        add_order(all, like, USUAL_FACTS, required);
    }
    like.variant.long_axes = 1;
    add_order(all, like, USUAL_FACTS | KRT_CPU_FEW_ITEMS, required);
}

static krt_status fill_order(const cpu_program *program, order *each)
{
    krt_text entry = {};
    krt_status status = cpu_find_code(program, each->name, &each->target, &each->variant, &entry);
    if (status == KRT_OK) {
        krt_text_free(&each->code);
        krt_text_append(&each->code, &each->variant, STORED_VARIANT_BYTES);
        krt_text_append(&each->code, each->name, strlen(each->name) + 1);
        krt_text_append(&each->code, entry.data, entry.length);
        status = each->code.failed ? cpu_out_of_memory("a kernel's code") : KRT_OK;
    }
    krt_text_free(&entry);
    each->compiled = status == KRT_OK;
    return status;
}

static void fill_orders(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const orders *all = context;
    for (order *each = (order *)all->list.data + begin; begin < end && fill_order(all->program, each) == KRT_OK; each++)
        begin++;
}

/* Many facts make no difference to a given kernel. The variant that assumes less then serves for both. */
static bool is_redundant(const order *first, const order *self)
{
    const size_t skipped = STORED_VARIANT_BYTES;
    for (const order *other = first; other < self; other++)
        if (other->target.cpu == self->target.cpu && suitability(&other->variant, &self->variant) &&
            other->variant.long_axes == self->variant.long_axes &&
            other->variant.narrow_axes == self->variant.narrow_axes && other->code.length == self->code.length &&
            memcmp(other->code.data + skipped, self->code.data + skipped, self->code.length - skipped) == 0)
            return true;
    return false;
}

/* For the usual launch on this machine. */
static void warn_if_declined(const order *self)
{
    const char *remark = self->code.data + STORED_VARIANT_BYTES + strlen(self->name) + 1;
    if (self->variant.facts == USUAL_FACTS && self->target.cpu == cpu.target.cpu &&
        strncmp(remark, DECLINED, strlen(DECLINED)) == 0)
        cpu.host->log(KRT_LOG_WARN, "cpu: kernel '%s' is %s", self->name, remark);
}

static krt_status deliver(const orders *all, krt_binary_sink *sink)
{
    order *list = (order *)all->list.data;
    const size_t count = all->list.length / sizeof *list;
    pool_cost cost = (float)KRT_NS_PER_SECOND;
    if (count)
        pool_run(&(pool_job){fill_orders, (void *)all, (uint32_t)count, count, &cost, 0});

    char tag[TAG_BYTES];
    krt_status status = KRT_OK;
    write_tag("image", tag);
    sink->add(sink, &(krt_binary){tag, all->program->image, header_of(all->program->image)->bitcode});
    for (order *each = list; each < list + count; each++) {
        /* An error belongs to its thread, so this one repeats what failed on another. */
        if (status == KRT_OK && !each->compiled)
            status = fill_order(all->program, each);
        if (status == KRT_OK)
            warn_if_declined(each);
        if (status == KRT_OK && !is_redundant(list, each)) {
            write_tag(each->target.cpu, tag);
            sink->add(sink, &(krt_binary){tag, each->code.data, each->code.length});
        }
    }
    for (order *each = list; each < list + count; each++)
        krt_text_free(&each->code);
    return status;
}

krt_status cpu_precompile(void *device, const krt_source *source, krt_binary_sink *sink)
{
    krt_built built;
    krt_status status = cpu_build(device, source, &built);
    if (status != KRT_OK)
        return status;
    orders all = {.program = built.program};
    const image_kernel *kernels = kernels_of(all.program->image);
    const char *warnings = all.program->image + header_of(all.program->image)->log;
    if (*warnings)
        cpu.host->log(KRT_LOG_WARN, "%s", warnings);
    cpu_target target;
    for (size_t i = 0; i < built.kernel_count; i++)
        for (size_t level = 0; !all.program->image[kernels[i].refusal] && cpu_portable_target(level, &target); level++)
            order_variants(&all, &kernels[i], &target);
    status = all.list.failed ? cpu_out_of_memory("a program") : deliver(&all, sink);
    krt_text_free(&all.list);
    cpu_release_program(device, built.program);
    return status;
}
