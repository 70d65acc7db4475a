/* index.c: random indexes into the input arrays. Most reach the very first or last element, next to a guard page. */
#include "writer.h"

#include <stdio.h>

enum {
    AXES = 3
};

/* steps[0] * x + steps[1] * y + steps[2] * z + steps[3] * (the innermost loop's counter) + base */
typedef struct affine {
    long steps[AXES + 1];
    long base;
    long least; /* Over the whole range, with the base. */
    long most;
    unsigned spelling;
} affine;

static void move(affine *index, long by)
{
    index->base += by;
    index->least += by;
    index->most += by;
}

/* Spans well under INPUT_LENGTH. */
static affine random_affine(writer *w, place at)
{
    const long width = (long)w->range.global[0];
    const long height = (long)w->range.global[1];
    const long x_steps[] = {1, 1, 1, 1, 1, 1, 0, 0, -1, -1, 2, 2, 3, 4, -2, 5, 8, 17, height};
    const long y_steps[] = {0, 0, 1, width, width, width, -width, width + 3};
    const long z_steps[] = {0, 1, width * height};
    const long loop_steps[] = {0, 1, 1, -1, 4, width};

    affine index = {.spelling = below(w, 4)};
    index.steps[0] = ONE_OF(w, x_steps);
    index.steps[1] = ONE_OF(w, y_steps);
    index.steps[2] = ONE_OF(w, z_steps);
    index.steps[3] = at.loops > 0 ? ONE_OF(w, loop_steps) : 0;
    for (int d = 0; d <= AXES; d++) {
        const long reach = index.steps[d] * (d < AXES ? (long)w->range.global[d] - 1 : MAX_TRIPS - 1);
        *(reach < 0 ? &index.least : &index.most) += reach;
    }
    move(&index, -index.least);
    return index;
}

static void write_affine(writer *w, place at, const affine *index, bool as_int)
{
    static const char *const spellings[] = {"%c", "%c", "(uint)%c", "(long)%c"};
    long base = index->base;
    PUT(w, as_int ? "(int)(" : "(");
    for (int d = 0; d < AXES; d++) {
        if (index->steps[d] == 0 || (d > 0 && w->range.global[d] == 1))
            continue;
        /* A size_t wraps on the way, and comes out right. So does a uint, unless a wider term joins it. */
        if (index->spelling == 1) {
            PUT(w, "get_global_id(%d)", d);
            base -= index->steps[d] * (long)w->range.offset[d];
        } else {
            PUT(w, spellings[index->spelling], "xyz"[d]);
        }
        if (index->steps[d] == (long)w->range.global[0] && index->steps[d] > 1)
            PUT(w, " * width");
        else if (index->steps[d] != 1)
            PUT(w, " * %ld", index->steps[d]);
        PUT(w, " + ");
    }
    if (index->steps[AXES] != 0)
        PUT(w, "i%u * %ld + ", at.loops - 1, index->steps[AXES]);
    PUT(w, "%ld)", base);
}

/* Moves an index that starts at 0 so that a few work-items pass one end of [0, last]. Returns whether it is the top. */
static bool overshoot(writer *w, affine *index, long last)
{
    const long by = 1 + below(w, one_in(w, 2) ? 3 : 40);
    const bool top = one_in(w, 2);
    move(index, top ? last - index->most + by : -by);
    return top;
}

static void write_bounded(writer *w, place at, affine index, long last)
{
    const bool top = overshoot(w, &index, last);
    const bool both = one_in(w, 2);
    PUT(w, "%s(", both ? "clamp" : top ? "min" : "max");
    write_affine(w, at, &index, true);
    if (both || !top)
        PUT(w, ", 0");
    if (both || top)
        PUT(w, ", length - %ld", INPUT_LENGTH - last);
    PUT(w, ")");
}

static void write_folded(writer *w, place at, affine index, long last)
{
    static const char *const folds[] = {
        " % width", " % (1 + $u)", " % $k", " % 64",       " / $k", " / width",           " >> 1",
        " & 255",   " & ~3",       " ^ 1",  " % (1 + $p)", " ^ $k", " ^ (1 << ($u & 7))", " & ((1 << ($u & 7)) - 1)"};
    static const char *const casts[] = {"(uchar)", "128 + (char)"};
    move(&index, below(w, 300));
    PUT(w, one_in(w, 2) ? "(" : "%ld - (", last);
    const bool narrowed = one_in(w, 5);
    if (narrowed)
        PUT(w, "%s", ONE_OF(w, casts));
    write_affine(w, at, &index, true);
    if (!narrowed)
        expand(w, at, ONE_OF(w, folds));
    PUT(w, ")");
}

/* An index from which `span` elements can be read. */
void write_index(writer *w, place at, unsigned span)
{
    const long last = INPUT_LENGTH - (long)span;
    const size_t number = begin_cut(w, "0");
    affine index = random_affine(w, at);
    PUT(w, "(");
    switch (below(w, 10)) {
    case 0:
        expand(w, at, span > 1 ? "(uint)$i % 60000" : one_in(w, 2) ? "(uint)$i % length" : "(ushort)$i");
        break;
    case 1:
    case 2:
        write_bounded(w, at, index, last);
        break;
    case 3:
    case 4:
        write_folded(w, at, index, last);
        break;
    case 5:
        overshoot(w, &index, last);
        move(&index, last + 1);
        write_affine(w, at, &index, false);
        PUT(w, span > 1 ? " %% %ld" : " %% length", last + 1);
        break;
    default:
        move(&index, one_in(w, 3) ? 0 : last - index.most);
        write_affine(w, at, &index, false);
    }
    PUT(w, ")");
    end_cut(w, number);
}

/* An operation that would fault or trap in the work-items whose test fails. */
void write_guarded_load(writer *w, place at)
{
    static const char *const arrays[] = {"ints", "bytes", "shorts", "longs"};
    static const char *const never[] = {"(x >= width ? ints[length] : 3)", "(item < 0 ? bytes[mode - 9] : 5)",
                                        "(x != 0 ? $i / x : 7)", "(y > 0 ? (uint)$i % y : 1)",
                                        "(x >= width ? (int)salt / (width - (int)get_global_size(0)) : 2)"};
    if (one_in(w, 4)) {
        expand(w, at, ONE_OF(w, never));
        return;
    }
    affine index = random_affine(w, at);
    const bool top = overshoot(w, &index, INPUT_LENGTH - 1);
    PUT(w, "(");
    write_affine(w, at, &index, true);
    PUT(w, " %s ? %s[", top ? "< length" : ">= 0", ONE_OF(w, arrays));
    write_affine(w, at, &index, false);
    PUT(w, "] : 0)");
}
