#include "trial.h"

#include "common/random.h"
#include "sample.h"
#include "testing.h"

#include <stdio.h>
#include <string.h>

typedef struct record {
    uint32_t id;
    int16_t pair[2];
    uint8_t tag;
} record;

typedef struct array_shape {
    const char *name;
    krt_type type;
    size_t element_bytes;
    size_t per_item; /* 0 for a fixed length. */
} array_shape;

static const array_shape outputs[] = {
    {"results", KRT_TYPE_UINT, 4, 1},     {"out8", KRT_TYPE_UCHAR, 1, SLOTS},
    {"out16", KRT_TYPE_USHORT, 2, SLOTS}, {"out32", KRT_TYPE_UINT, 4, SLOTS},
    {"out64", KRT_TYPE_ULONG, 8, SLOTS},  {"reals", KRT_TYPE_FLOAT, 4, SLOTS},
    {"counters", KRT_TYPE_UINT, 4, 0},    {"rows", KRT_TYPE_ULONG, 8, ROW_BYTES / 8},
};

static const array_shape inputs[] = {
    {"ints", KRT_TYPE_INT, 4, 0},   {"bytes", KRT_TYPE_UCHAR, 1, 0},  {"shorts", KRT_TYPE_SHORT, 2, 0},
    {"longs", KRT_TYPE_LONG, 8, 0}, {"floats", KRT_TYPE_FLOAT, 4, 0}, {"records", KRT_TYPE_STRUCT, sizeof(record), 0},
};

enum {
    OUTPUT_BYTES = MAX_ITEMS * ROW_BYTES
};

typedef struct run {
    verdict verdict;
    size_t counts[COUNT_OF(outputs)];
    char written[COUNT_OF(outputs)][OUTPUT_BYTES];
} run;

typedef struct batch {
    const char *const *texts;
    size_t count;
    run *runs;
} batch;

static char *input_starts[COUNT_OF(inputs)];
static char *output_ends[COUNT_OF(outputs)];
static run *reference_runs;
static run *compared_runs;

static void prepare_memory(void)
{
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const size_t bytes = INPUT_LENGTH * inputs[i].element_bytes;
        input_starts[i] = guarded_memory_end(bytes) - bytes;
        for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
            uint32_t word = (uint32_t)next_random(&random);
            if (inputs[i].type == KRT_TYPE_FLOAT)
                memcpy(&word, &(float){(float)(word % 200001) / 100 - 1000}, sizeof word);
            memcpy(input_starts[i] + at, &word, sizeof word);
        }
    }
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        output_ends[i] = guarded_memory_end(OUTPUT_BYTES);
    reference_runs = shared_memory(MAX_BATCH * sizeof(run));
    compared_runs = shared_memory(MAX_BATCH * sizeof(run));
}

static krt_status launch(krt_kernel *kernel, krt_range range, run *result)
{
    static const record given = {0xdeadbeef, {-3, 12345}, 41};
    const size_t items = range.global[0] * range.global[1] * range.global[2];
    krt_arg args[COUNT_OF(outputs) + COUNT_OF(inputs) + 6];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        result->counts[i] = outputs[i].per_item ? outputs[i].per_item * items : COUNTERS;
        const size_t bytes = result->counts[i] * outputs[i].element_bytes;
        args[count++] = krt_typed_array(KRT_ARG_ARRAY, outputs[i].type, outputs[i].element_bytes,
                                        memset(output_ends[i] - bytes, 0, bytes), result->counts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        args[count++] = krt_typed_array(KRT_ARG_CONST_ARRAY, inputs[i].type, inputs[i].element_bytes, input_starts[i],
                                        INPUT_LENGTH);
    args[count++] = krt_val((int)INPUT_LENGTH);
    args[count++] = krt_val(range.global[0]);
    args[count++] = krt_val((uint32_t)items * 0x9e3779b9u);
    args[count++] = krt_val(items % 3);
    args[count++] = krt_bytes(&given, sizeof given);
    if (krt_kernel_signature(kernel)->param_count > count)
        args[count++] = krt_local(range.local[0] * range.local[1] * range.local[2] * sizeof(uint32_t));

    const krt_status status = krt_runv(kernel, range, args, count);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        memcpy(result->written[i], args[i].data.host, result->counts[i] * outputs[i].element_bytes);
    return status;
}

static void conclude(verdict *result, outcome how, const char *detail)
{
    result->outcome = how;
    snprintf(result->detail, sizeof result->detail, "%s", detail);
}

static void run_sample(krt_program *program, const char *text, run *result)
{
    char name[32];
    krt_range range;
    krt_kernel *kernel = NULL;
    if (!parse_sample_header(text, name, &range))
        conclude(&result->verdict, NOT_BUILT, "its first line does not give a name and a range");
    else if (krt_program_kernel(program, name, &kernel) != KRT_OK || launch(kernel, range, result) != KRT_OK)
        conclude(&result->verdict, FAILED, krt_last_error());
    else
        conclude(&result->verdict, AGREED, "");
    krt_kernel_release(kernel);
}

/* Runs the samples that have no outcome yet. */
static void run_batch(void *context)
{
    const batch *work = context;
    krt_text source = {};
    krt_text_add(&source, sample_prelude);
    for (size_t i = 0; i < work->count; i++)
        krt_text_add(&source, work->texts[i]);

    krt_program *program = NULL;
    const krt_status status = krt_program_create(NULL, krt_text_string(&source), "-w", &program);
    for (size_t i = 0; i < work->count; i++) {
        renew_time_limit();
        if (status != KRT_OK)
            conclude(&work->runs[i].verdict, status == KRT_ERROR_COMPILE ? NOT_BUILT : FAILED, krt_last_error());
        else if (work->runs[i].verdict.outcome == NOT_RUN)
            run_sample(program, work->texts[i], &work->runs[i]);
    }
    krt_program_release(program);
    krt_text_free(&source);
}

static void run_despite_crashes(const setup *chosen, batch *work)
{
    for (size_t i = 0; i < work->count; i++)
        work->runs[i].verdict = (verdict){.culprit = chosen};
    for (size_t i = 0; i < work->count; i++) {
        const char *death = run_in_setup(chosen, run_batch, work);
        while (i < work->count && work->runs[i].verdict.outcome != NOT_RUN)
            i++;
        if (death)
            conclude(&work->runs[i < work->count ? i : i - 1].verdict, CRASHED, death);
    }
}

static void compare(const run *expected, run *got)
{
    for (size_t a = 0; a < COUNT_OF(outputs); a++) {
        const size_t bytes = outputs[a].element_bytes;
        for (size_t i = 0; i < expected->counts[a]; i++) {
            unsigned long long wanted = 0;
            unsigned long long found = 0;
            memcpy(&wanted, expected->written[a] + i * bytes, bytes);
            memcpy(&found, got->written[a] + i * bytes, bytes);
            if (wanted != found) {
                got->verdict.outcome = DIFFERED;
                snprintf(got->verdict.detail, sizeof got->verdict.detail, "%s[%zu] is %#llx, but %#llx on %s",
                         outputs[a].name, i, found, wanted, expected->verdict.culprit->name);
                return;
            }
        }
    }
}

void try_samples(const char *const *texts, size_t count, const setup_list *setups, verdict *verdicts)
{
    if (!reference_runs)
        prepare_memory();
    run_despite_crashes(setups->items[0], &(batch){texts, count, reference_runs});
    for (size_t i = 0; i < count; i++)
        verdicts[i] = reference_runs[i].verdict;

    for (size_t s = 1; s < setups->count; s++) {
        run_despite_crashes(setups->items[s], &(batch){texts, count, compared_runs});
        for (size_t i = 0; i < count; i++) {
            if (verdicts[i].outcome != AGREED)
                continue;
            if (compared_runs[i].verdict.outcome == AGREED)
                compare(&reference_runs[i], &compared_runs[i]);
            verdicts[i] = compared_runs[i].verdict;
        }
    }
}
