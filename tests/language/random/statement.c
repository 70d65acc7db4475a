/* statement.c: random statements. Every loop is bounded, and a work-item writes only what it owns, or atomically. */
#include "writer.h"

#include <stdlib.h>

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);\n"

static const char *const effects[] = {
    "out8[at8($s)] = (uchar)$i;\n",
    "out16[at16($s)] = (ushort)$i;\n",
    "out32[at32($s)] = $i;\n",
    "out32[at32($s)] = $i;\n",
    "out32[at32($s)] += $i;\n",
    "out64[at64($s)] ^= (ulong)$v * 0x100000001ul;\n",
    "reals[at32($s)] = $f + 0.0f;\n",
    "$V = ($T)(short)out32[at32($s)];\n",
    "out32[at32(0)] = $i;\nout32[at32(1)] = $i;\nout32[at32(2)] = $i;\n",
    "out8[at8(2)] = (uchar)$i;\nout8[at8(0)] = (uchar)$i;\nout8[at8(1)] += (uchar)$i;\n",
    "$V = ($T)(short)(bytes[3 * item] + bytes[3 * item + 1] * 3 + bytes[3 * item + 2] * 5);\n",
    "$V = ($T)(short)(shorts[length - 2 * item - 1] - shorts[length - 2 * item - 2]);\n",
    "list[$i & 7] = $i;\n",
    "list[$u % 8] += $i;\n",
    "grid[$i & 1][(uint)$i % 3] = (short)$i;\n",
    "own.pair[$i & 1] = (short)$i;\n",
    "own = records[$x];\n",
    "own.id = $i;\n",
    "given.pair[1] = (short)$i;\n",
    "mixed.bytes[$i & 7] = (uchar)$i;\n",
    "*($c ? &own.id : &list[$i & 7]) = $i;\n",
    "vstore2((uint2)($i, $i), $u % 4, list);\n",
    "atomic_add(&counters[$i & 15], $i);\n",
    "atomic_inc(&counters[$u % 16]);\n",
    "atomic_max(&counters[16 + ($i & 15)], (uint)$i);\n",
    "atomic_xor(&counters[32 + $p % 16], $i);\n",
    "atomic_min((global int *)&counters[48], $i);\n",
    "$V = ($T)(short)atomic_xchg(&out32[at32($s)], $i);\n",
    "$V = ($T)(short)atomic_cmpxchg(&out32[at32($s)], 0, $i);\n",
};

static const char *const branches[] = {
    "if $c {\n$B}\n",
    "if $c {\n$B}\n",
    "if $c {\n$B} else {\n$B}\n",
    "if $c {\n$B} else {\n$B}\n",
    "if $c {\n$B} else if $c {\n$B} else {\n$B}\n",
    "switch ($i & 7) {\ncase 0:\n$Qbreak;\ncase 1:\ncase 5:\n$Qcase 2:\n$Qbreak;\ndefault:\n$Q}\n",
    "switch ($u % 3) {\ncase 0:\n$Qbreak;\ncase 1:\n$Q}\n",
    "{\n$Eafter$n:;\n}\n",
    /* A loop with two entries. */
    "{\nif $c goto middle$n;\ntop$n:;\n$Bmiddle$n:;\n$Bif (--fuel > 0 && $c) goto top$n;\n}\n",
};

/* Each counter stays from 0 to MAX_TRIPS - 1 in the body. */
static const char *const loops[] = {
    "for ($I = 0; $I < ($i & 7); $I++) {\n$L}\n",
    "for ($I = 0; $I < $u % 8; $I++) {\n$L}\n",
    "for ($I = 0; $I < $k % 8; $I++) {\n$L}\n",
    "for ($I = $p % 7; $I >= 0; $I -= 2) {\n$L}\n",
    "for ($I = $p % 4; $I < 7; $I += 1 + ($i & 1)) {\n$L}\n",
    "for ($I = 0; $I < 7 && $c; $I++) {\n$L}\n",
    "{\n$I = 0;\ndo {\n$L} while (++$I < 7 && $c);\n}\n",
    "{\nfor ($I = 0; $I < 7; $I++) {\nif $c break;\n$L}\n$V = ($T)$I;\n}\n",
};

/* Each work-item goes along a row of its own. */
static const char *const walks[] = {
    "for (int k = 0; k < $r STRIDE; k++) OWN_ROW(k) = (CELL)($i + (uint)k);\n",
    "for (int k = 0; k < $r STRIDE; k++) OWN_ROW(k) = (CELL)(OWN_ROW(k) * 3u + $i);\n",
    "for (int k = 1; k < $r STRIDE; k++) OWN_ROW(k) += OWN_ROW(k - 1) ^ 5u;\n",
    "for (int k = $r STRIDE; k-- > 0;) if $c OWN_ROW(k) ^= (CELL)k;\n",
    "for (int k = 0; k < min(STRIDE, SPAN); k++) OWN_ROW(k) = (CELL)ROW_OF($m, k);\n",
    "{\nuint sum = 0;\nfor (int k = 0; k < $r STRIDE; k++) sum = sum * 3 + OWN_ROW(k);\n$V = ($T)(short)sum;\n}\n",
    "{\nuint sum = 0;\nfor (int k = 0; k < $r SPAN; k++) sum = sum * 3 + ROW_OF($m, k);\n$V = ($T)(short)sum;\n}\n",
    "{\nuint n = 0;\nfor (int k = $p % SPAN; k < SPAN; k += 2) n += (uint)ROW_OF($m, k);\n$V = ($T)(short)n;\n}\n",
    "{\nint k = 0;\nwhile (k < SPAN && (ROW_OF($m, k) & 15) != 3) k++;\n$V = ($T)(short)k;\n}\n",
    "{\nuint n = 0;\nfor (int k = item; k < 4096; k += items) n += (uint)$m[length - 1 - k];\n$V = ($T)(short)n;\n}\n",
};

static const char *const cooperation[] = {
    BARRIER,
    "{\ntile[me] = $i;\n" BARRIER "$R$V = ($T)(short)tile[members - 1 - me];\n" BARRIER "}\n",
    "{\ntile[me] = $i;\n" BARRIER "$R" BARRIER "}\n",
    "{\ntile[me] = 0;\n" BARRIER "$A" BARRIER "$V = ($T)(short)tile[me / 2];\n" BARRIER "}\n",
    "{\ntile[me] = $i;\n" BARRIER "for (int step = 128; step > 0; step >>= 1) {\n"
    "if (me < step && me + step < members) tile[me] += tile[me + step];\n" BARRIER "}\n"
    "$V = ($T)(short)tile[0];\n" BARRIER "}\n",
    "{\nif (me == 0) tile[0] = $i;\n" BARRIER "$V = ($T)(short)tile[0];\n" BARRIER "}\n",
    "$V = ($T)(short)pass_along(tile, me, members, $i);\n",
    "if ($u & 1) {\n$U} else {\n$U}\n",
};

static void write_assignment(writer *w, place at)
{
    const bool is_real = at.type.element >= FLOAT;
    PUT(w, "v%u", at.variable);
    if (at.type.width > 1 && one_in(w, 4)) {
        PUT(w, ".s%u", below(w, at.type.width));
        at.type.width = 1;
    }
    expand(w, at, is_real ? " = clamp($e, ($T)-30000, ($T)30000);\n" : one_in(w, 3) ? " ^= $e;\n" : " = $e;\n");
}

static void write_jump(writer *w, place at)
{
    const unsigned choice = below(w, 4);
    if (at.escape && choice < 2) {
        expand(w, at, "if $c ");
        PUT(w, "goto after%u;\n", at.escape);
    } else if (at.may_continue && choice == 0) {
        expand(w, at, "if $c continue;\n");
    } else if (at.may_break && choice < 3) {
        expand(w, at, "if $c break;\n");
    } else if (at.may_return) {
        expand(w, at, w->in_helper ? "if $c return $i;\n" : "if ($c && $c) {\nresults[item] = $i;\nreturn;\n}\n");
    } else {
        write_assignment(w, at);
    }
}

static void write_call(writer *w, place at)
{
    expand(w, at, "$V = ($T)(short)");
    PUT(w, "helper%lu_%u", w->seed, below(w, w->helpers));
    expand(w, at, one_in(w, 2) ? "(ARGUMENTS, $i, list);\n" : "(ARGUMENTS, $u, list);\n");
}

static void write_statement(writer *w, place at)
{
    const size_t number = begin_cut(w, "");
    at.variable = below(w, w->variable_count);
    at.type = w->variables[at.variable];
    at.depth = 1 + (int)below(w, 3);
    at.label = ++w->labels;
    const bool may_nest = --w->statements_left > 0 && at.nesting > 0;
    const bool may_loop = may_nest && at.loops < (w->in_helper ? 1 : MAX_LOOP_DEPTH);
    const unsigned choice = below(w, 20);

    if (at.may_wait && may_loop && one_in(w, 8))
        expand(w, at, "for ($I = 0; $I < $u % 4; $I++) {\n$M}\n");
    else if (at.may_wait && may_nest && one_in(w, 3))
        expand(w, at, ONE_OF(w, cooperation));
    else if (at.tile_summable && one_in(w, 2))
        expand(w, at, one_in(w, 2) ? "atomic_add(&tile[(uint)$i % members], $i);\n" : "atomic_inc(&tile[0]);\n");
    else if (choice < 4 && may_nest)
        expand(w, at, ONE_OF(w, branches));
    else if (choice < 7 && may_loop)
        expand(w, at, ONE_OF(w, loops));
    else if (choice >= 7 && choice < 9)
        write_jump(w, at);
    else if (choice >= 9 && choice < 11 && w->helpers > 0 && at.loops < MAX_LOOP_DEPTH)
        write_call(w, at);
    else if (choice == 15 && at.loops < 2)
        expand(w, at, ONE_OF(w, walks));
    else if (choice >= 11 && choice < 15)
        expand(w, at, ONE_OF(w, effects));
    else
        write_assignment(w, at);
    end_cut(w, number);
}

void write_statements(writer *w, place at, unsigned count)
{
    while (count-- > 0)
        write_statement(w, at);
}

/* Each letter is a block of statements, and says what may happen in it. */
static void write_block(writer *w, place at, char letter)
{
    const bool stays_together = letter == 'U' || letter == 'M';
    at.may_wait = at.may_wait && stays_together;
    at.nesting--;
    switch (letter) {
    case 'B': /* A branch. */
    case 'U': /* A branch that a whole group takes. */
        break;
    case 'Q': /* A case of a switch. */
        at.may_break = true;
        break;
    case 'E': /* One that a goto can leave. */
        at.escape = at.label;
        break;
    case 'L': /* A loop's body. */
        at.may_break = at.may_continue = true;
        at.loops++;
        break;
    case 'M': /* The body of a loop that a whole group runs. */
        at.loops++;
        break;
    case 'R': /* Between barriers, reading the tile. */
        at.tile_readable = true;
        break;
    case 'A': /* Between barriers, adding to the tile. */
        at.tile_summable = true;
        break;
    default:
        abort();
    }
    write_statements(w, at, 1 + below(w, 3));
}

void expand(writer *w, place at, const char *template)
{
    static const char *const slots[] = {"0", "1", "2", "$u % 3", "(uint)$i % 3"};
    static const char *const trips[] = {"", "", "$u % ", "(int)((uint)$i >> 1) % "};
    static const char *const arrays[] = {"bytes", "shorts", "ints", "longs"};
    for (const char *next = template; *next; next++) {
        if (*next != '$') {
            krt_text_append(&w->sample->text, next, 1);
            continue;
        }
        const char letter = *++next;
        if (letter == 'V') {
            PUT(w, "v%u", at.variable);
        } else if (letter == 'I') {
            PUT(w, "i%u", at.loops);
        } else if (letter == 'n') {
            PUT(w, "%u", at.label);
        } else if (letter == 's') {
            expand(w, at, ONE_OF(w, slots));
        } else if (letter == 'r') {
            expand(w, at, ONE_OF(w, trips));
        } else if (letter == 'm') {
            PUT(w, "%s", ONE_OF(w, arrays));
        } else if (letter == 'f') {
            place real = at;
            real.type = (type){FLOAT, 1};
            expand(w, real, "$e");
        } else if (!expand_expression_letter(w, at, letter)) {
            write_block(w, at, letter);
        }
    }
}
