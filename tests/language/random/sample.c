/* sample.c: the frame of a random kernel: its range, helper functions and variables. */
#include "writer.h"

#include <stdio.h>
#include <string.h>

/* `length` is INPUT_LENGTH, `width` is the global size on axis 0, and `mode` is below 3. */
const char sample_prelude[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "typedef struct { uint id; short pair[2]; uchar tag; } record;\n"
    "constant int table[8] = {3, -1, 4, 1000, -5, 9, 2, 65536};\n"
    "#define PARAMETERS global uint *results, global uchar *out8, global ushort *out16, global uint *out32, \\\n"
    "    global ulong *out64, global float *reals, global uint *counters, global ulong *rows, \\\n"
    "    global const int *ints, global const uchar *bytes, global const short *shorts, global const long *longs, \\\n"
    "    global const float *floats, global const record *records, int length, int width, uint salt, uint mode, \\\n"
    "    record given\n"
    "#define ARGUMENTS results, out8, out16, out32, out64, reals, counters, rows, ints, bytes, shorts, longs, floats, "
    "\\\n"
    "    records, length, width, salt, mode, given\n"
    "#define AXIS(d) (int)(get_global_id(d) - get_global_offset(d))\n"
    "#define POSITION const int x = AXIS(0), y = AXIS(1), z = AXIS(2), height = get_global_size(1); \\\n"
    "    const int item = (z * height + y) * width + x, items = width * height * get_global_size(2); \\\n"
    "    int i0, i1, i2, fuel = 5; record own = {item, {x, y}, 7}; short grid[2][3] = {{1, 2, 3}, {x}}; \\\n"
    "    union { ulong whole; uchar bytes[8]; } mixed = {salt}\n"
    "#define GROUP const int members = get_local_size(0) * get_local_size(1) * get_local_size(2), \\\n"
    "    me = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)\n"
    "#define PLANAR(s) ((s) * items + item)\n"
    "#define INTERLEAVED(s) (item * 3 + (s))\n"
    "#define REVERSED(s) ((s) * items + (items - 1 - item))\n"
    "#define TRANSPOSED(s) ((s) * items + (z * width + x) * height + y)\n"
    "#define OWN_ROW(k) (((global CELL *)(rows + items * 24)) - items * STRIDE)[item * STRIDE + (k)]\n"
    "#define ROW_OF(array, k) array[length - items * SPAN + item * SPAN + (k)]\n"
    "#define FOLD(value) hash = hash * 31 + (uint)(value)\n"
    "uint pass_along(local uint *tile, int me, int members, uint value) {\n"
    "    tile[me] = value;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    value = tile[(me + 1) % members];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    return value;\n"
    "}\n";

size_t begin_cut(writer *w, const char *replacement)
{
    sample *s = w->sample;
    if (s->cut_count == MAX_CUTS)
        return MAX_CUTS;
    s->cuts[s->cut_count] = (cut){.begin = s->text.length};
    snprintf(s->cuts[s->cut_count].replacement, sizeof s->cuts[0].replacement, "%s", replacement);
    return s->cut_count++;
}

void end_cut(writer *w, size_t number)
{
    if (number < MAX_CUTS)
        w->sample->cuts[number].end = w->sample->text.length;
}

static size_t volume(const size_t sizes[3])
{
    return sizes[0] * sizes[1] * sizes[2];
}

static krt_range random_range(writer *w)
{
    static const unsigned widest[] = {4, 20, 70, 140, 300, 700};
    static const size_t group_widths[] = {1, 2, 3, 4, 5, 7, 8, 8, 13, 16, 16, 17, 32, 33, 64, 65, 100, 128, 256};
    krt_range range;
    do {
        range = (krt_range){.global = {1, 1, 1}, .dimensions = 1 + below(w, 3)};
        const bool shifted = one_in(w, 3);
        for (unsigned d = 0; d < range.dimensions; d++) {
            range.global[d] = 1 + below(w, d == 0 ? ONE_OF(w, widest) : one_in(w, 3) ? 40 : 10);
            range.offset[d] = shifted ? below(w, 100) : 0;
        }
        for (unsigned d = 0; d < 3 && w->has_groups; d++) {
            range.local[d] = d == 0 ? ONE_OF(w, group_widths) : d < range.dimensions ? 1 + below(w, 8) : 1;
            range.global[d] = (range.global[d] + range.local[d] - 1) / range.local[d] * range.local[d];
        }
    } while (volume(range.global) > MAX_ITEMS || volume(range.local) > MAX_GROUP_ITEMS);
    return range;
}

static void write_variables(writer *w)
{
    static const char *const starts[] = {"0", "x", "item * 77", "salt", "y - 3", "bytes[item]", "shorts[item]"};
    PUT(w, w->has_groups ? "POSITION;\nGROUP;\n" : "POSITION;\n");
    w->variable_count = 1 + below(w, w->in_helper ? 3 : MAX_VARIABLES);
    for (unsigned i = 0; i < w->variable_count; i++) {
        w->variables[i] = random_type(w);
        const place at = {.type = w->variables[i], .variable = i};
        expand(w, at, "$T $V = ($T)(short)(");
        PUT(w, "%s);\n", w->in_helper && i == 0 ? "passed" : ONE_OF(w, starts));
    }
}

static void write_hash(writer *w)
{
    static const char *const extras[] = {"list[item & 7]", "own.id + own.pair[x & 1]", "grid[x & 1][item % 3]",
                                         "mixed.whole >> 20"};
    PUT(w, "uint hash = 1;\n");
    for (unsigned i = 0; i < w->variable_count; i++) {
        const type t = w->variables[i];
        for (unsigned component = 0; component < t.width; component++) {
            char value[16];
            snprintf(value, sizeof value, t.width > 1 ? "v%u.s%u" : "v%u", i, component);
            const size_t number = begin_cut(w, "");
            if (t.element >= FLOAT)
                PUT(w, "FOLD((int)(%s * 4096));\n", value);
            else
                PUT(w, t.element >= LONG ? "FOLD((ulong)%s %% 4294967291u);\n" : "FOLD(%s);\n", value);
            end_cut(w, number);
        }
    }
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        const size_t number = begin_cut(w, "");
        if (one_in(w, 2))
            PUT(w, "FOLD(%s);\n", extras[i]);
        end_cut(w, number);
    }
}

static void write_helper(writer *w)
{
    const size_t number = begin_cut(w, "");
    PUT(w, "%suint helper%lu_%u(PARAMETERS, int passed, uint *list) {\n",
        one_in(w, 2) ? "__attribute__((noinline)) " : "", w->seed, w->helpers);
    w->in_helper = true;
    write_variables(w);
    w->statements_left = 5;
    write_statements(w, (place){.nesting = 2, .may_return = true}, 1 + below(w, 3));
    write_hash(w);
    PUT(w, "return hash;\n}\n");
    w->in_helper = false;
    w->helpers++;
    end_cut(w, number);
}

static void write_kernel(writer *w)
{
    static const int budgets[] = {2, 4, 8, 12, 20, 30};
    const bool tile_is_argument = w->has_barriers && one_in(w, 2);
    PUT(w, "kernel void sample%lu(PARAMETERS%s) {\n", w->seed, tile_is_argument ? ", local uint *tile" : "");
    if (w->has_barriers && !tile_is_argument)
        PUT(w, "local uint tile[%zu];\n", volume(w->range.local));
    write_variables(w);
    PUT(w, "uint list[8] = {%s};\n", one_in(w, 2) ? "0" : "1, x, 3, salt, y, 6, 7, item");

    w->statements_left = ONE_OF(w, budgets);
    if (w->has_barriers) {
        while (w->statements_left > 0)
            write_statements(w, (place){.nesting = 4, .may_wait = true}, 1);
        w->statements_left = (int)below(w, 4);
    } else if (one_in(w, 3)) {
        const size_t number = begin_cut(w, "");
        expand(w, (place){}, one_in(w, 2) ? "if (x >= $P) return;\n" : "if (x < $k || x >= width - 1) return;\n");
        end_cut(w, number);
    }
    while (w->statements_left > 0)
        write_statements(w, (place){.nesting = 4, .may_return = true}, 1);
    write_hash(w);
    PUT(w, "results[item] = hash;\n}\n");
}

/* Rows of the output and of the inputs, whose last one ends at the guard page. */
static void define_rows(writer *w)
{
    static const char *const cells[] = {"uchar", "ushort", "uint", "ulong"};
    static const char *const unknown_zeros[] = {"0", "(int)mode - items % 3"};
    const unsigned cell = below(w, COUNT_OF(cells));
    const size_t longest = INPUT_LENGTH / volume(w->range.global);
    const unsigned stride = one_in(w, 4) ? (unsigned)ROW_BYTES >> cell : 1 + below(w, ROW_BYTES >> cell);
    PUT(w, "#define CELL %s\n#define STRIDE (%u + %s)\n", cells[cell], stride, ONE_OF(w, unknown_zeros));
    const unsigned span = 1 + below(w, longest < 150 ? (unsigned)longest : 150);
    PUT(w, "#define SPAN (%u + %s)\n", span, ONE_OF(w, unknown_zeros));
}

#define HEADER "// %s: %u axes, global %zu %zu %zu, local %zu %zu %zu, offset %zu %zu %zu\n"

void generate_sample(unsigned long seed, sample *result)
{
    static const char *const layouts[] = {"PLANAR", "PLANAR", "INTERLEAVED", "REVERSED", "TRANSPOSED"};
    krt_text_free(&result->text);
    result->cut_count = 0;
    writer w = {.sample = result, .random = seed * 0x2545f4914f6cdd1du, .seed = seed};
    w.has_groups = one_in(&w, 2);
    w.has_barriers = w.has_groups && !one_in(&w, 4);
    w.has_vectors = one_in(&w, 3);
    const krt_range r = w.range = random_range(&w);

    char name[32];
    snprintf(name, sizeof name, "sample%lu", seed);
    PUT(&w, HEADER, name, r.dimensions, r.global[0], r.global[1], r.global[2], r.local[0], r.local[1], r.local[2],
        r.offset[0], r.offset[1], r.offset[2]);
    for (unsigned bits = 8; bits <= 64; bits *= 2)
        PUT(&w, "#define at%u %s\n", bits, ONE_OF(&w, layouts));
    define_rows(&w);
    for (unsigned helpers = one_in(&w, 3) ? 1 + below(&w, 2) : 0; helpers > 0; helpers--)
        write_helper(&w);
    write_kernel(&w);
    PUT(&w, "#undef at8\n#undef at16\n#undef at32\n#undef at64\n#undef CELL\n#undef STRIDE\n#undef SPAN\n");
}

bool parse_sample_header(const char *text, char name[static 32], krt_range *r)
{
    /* NOLINTNEXTLINE(cert-err34-c): the generator wrote these numbers. */
    return sscanf(text, "// %31[^:]: %u axes, global %zu %zu %zu, local %zu %zu %zu, offset %zu %zu %zu", name,
                  &r->dimensions, &r->global[0], &r->global[1], &r->global[2], &r->local[0], &r->local[1], &r->local[2],
                  &r->offset[0], &r->offset[1], &r->offset[2]) == 11 &&
           volume(r->global) <= MAX_ITEMS;
}

void render_sample(const sample *source, krt_text *text)
{
    size_t done = 0;
    for (size_t i = 0; i < source->cut_count; i++) {
        const cut *next = &source->cuts[i];
        if (next->applied && next->begin >= done) {
            krt_text_append(text, source->text.data + done, next->begin - done);
            krt_text_add(text, next->replacement);
            done = next->end;
        }
    }
    krt_text_add(text, source->text.data + done);
}
