/* expression.c: random expressions with no side effects, no overflow of signed types and no NaN. */
#include "writer.h"

#include <stdio.h>

static const char *const scalar_names[] = {"char", "uchar", "short", "ushort", "int",
                                           "uint", "long",  "ulong", "float",  "double"};

static const char *const integer_forms[] = {
    "$C($W($e) + $W($e))",
    "$C($W($e) + $W($e))",
    "$C($W($e) - $W($e))",
    "$C($W($e) * $W($e))",
    "$C($W($e) * $W(($T)$k) + $W($e))",
    "$C($e & $e)",
    "$C($e | $e)",
    "$C($e ^ $e)",
    "$C(~$e)",
    "$C($e >> ($T)$k)",
    "$C($W($e) << $W($e))",
    "$C($W($e) >> $W($e))",
    "$C($e / ($T)$k)",
    "$C($e % ($T)$k)",
    "$C($e / $C(($e & ($T)126) + ($T)1))",
    "$C($e % max($e, ($T)1))",
    "$C($e / max($e, ($T)1))",
    "$C($e / ($T)(1 + $u))",
    "$C($e % ($T)(1 + $u))",
    "min($e, $e)",
    "max($e, $e)",
    "clamp($e, ($T)$k, ($T)100)",
    "add_sat($e, $e)",
    "sub_sat($e, $e)",
    "mul_hi($e, $e)",
    "rotate($e, $e)",
    "popcount($e)",
    "clz($e)",
    "$C(abs($C($e | ($T)1)))",
    "$C($e < $e)",
    "$C($e == $e)",
    "select($e, $e, $e)",
    "$C($c ? $e : $e)",
    "$C($c ? $e : $e)",
    "$o",
    "$o",
    "$o",
};

/* Nothing here grows by more than a small factor, and each assignment clamps. */
static const char *const real_forms[] = {
    "($e + $e)",
    "($e - $e)",
    "(-$e)",
    "($e * clamp($e, ($T)-3, ($T)3))",
    "fma($e, ($T)0.375f, $e)",
    "($e / (fabs($e) + ($T)1))",
    "sqrt(fabs($e))",
    "floor($e)",
    "rint($e)",
    "fmin($e, $e)",
    "fmax($e, $e)",
    "($e < $e ? $e : $e)",
    "($c ? $e : $e)",
    "$o",
};

static const char *const integer_leaves[] = {
    "$v", "$v", "$v", "$v", "$v", "$K", "$K", "$l", "$l", "$l", "$g", "$p", "$p", "$u", "$a", "$a",
};

static const char *const loads[] = {
    "ints[$x]",
    "ints[$x]",
    "bytes[$x]",
    "shorts[$x]",
    "longs[$x]",
    "(int)floats[$x]",
    "records[$x].tag",
    "records[$x].pair[$i & 1]",
    "records[$x].id",
    "table[$i & 7]",
    "ints[$i & 255]",
    "(bytes + length - 256)[(uchar)$i]",
    "(shorts + length - 32)[$i & 31]",
    "(longs + length - 16)[(uint)$i >> 28]",
    "(($c) ? ints : ints + 1)[$y]",
};

static const char *const private_reads[] = {
    "list[$i & 7]",     "list[$u % 8]", "list[$k % 8]",       "grid[$i & 1][(uint)$i % 3]", "own.id",
    "own.pair[$i & 1]", "own.tag",      "given.pair[$i & 1]", "mixed.bytes[$i & 7]",        "mixed.whole",
};

static const char *const conditions[] = {
    "$e < $e",
    "$e < $e",
    "$e >= $e",
    "$e != $e",
    "($i & 1)",
    "($i & 3) == 0",
    "($i & 31) == 1",
    "($i & 15) != 0",
    "$p < $P",
    "$p >= $P",
    "$p == $P",
    "x < $P",
    "x < $u",
    "y < $k",
    "(y & 1)",
    "x > 0 && x < width - 1",
    "x >= width",
    "x % $k == 0",
    "$u < $u",
    "($u & 1)",
    "$c && $c",
    "$c || $c",
    "!$c",
};

static bool is_real(type t)
{
    return t.element >= FLOAT;
}

static void name_type(type t, char name[static 20])
{
    snprintf(name, 20, t.width > 1 ? "%s%u" : "%s", scalar_names[t.element], t.width);
}

void write_type(writer *w, type t)
{
    char name[20];
    name_type(t, name);
    PUT(w, "%s", name);
}

type random_type(writer *w)
{
    static const unsigned widths[] = {2, 2, 3, 4, 4, 4, 8};
    static const scalar usual[] = {INT, INT, UINT, FLOAT};
    type t = {one_in(w, 2) ? ONE_OF(w, usual) : (scalar)below(w, SCALAR_COUNT), 1};
    if (w->has_vectors && one_in(w, 3))
        t.width = ONE_OF(w, widths);
    return t;
}

static void write_conversion(writer *w, type t)
{
    char name[20];
    name_type(t, name);
    PUT(w, t.width > 1 ? "convert_%s" : "(%s)", name);
}

/* An unsigned type that C does not promote to a signed one. */
static type wrapping_type(type t)
{
    t.element = t.width == 1 && t.element < INT ? UINT : t.element | 1;
    return t;
}

static place typed(place at, type t)
{
    at.type = t;
    return at;
}

/* An expression of the same width and another element type, converted. */
static void write_converted(writer *w, place at)
{
    const type from = {(scalar)below(w, SCALAR_COUNT), at.type.width};
    expand(w, at, "$C(");
    if (is_real(from) == is_real(at.type)) {
        expand(w, typed(at, from), "$e");
    } else {
        PUT(w, "convert_");
        write_type(w, (type){is_real(from) ? INT : SHORT, from.width});
        expand(w, typed(at, from), is_real(from) ? "_sat($e * ($T)4)" : "($e)");
    }
    PUT(w, ")");
}

static bool write_variable_of_type(writer *w, type t)
{
    const unsigned first = below(w, w->variable_count);
    for (unsigned i = 0; i < w->variable_count; i++) {
        const unsigned number = (first + i) % w->variable_count;
        if (w->variables[number].element == t.element && w->variables[number].width == t.width) {
            PUT(w, "v%u", number);
            return true;
        }
    }
    return false;
}

static void write_any_variable(writer *w)
{
    const unsigned number = below(w, w->variable_count);
    const type t = w->variables[number];
    PUT(w, "%sv%u", is_real(t) ? "(int)" : "", number);
    if (t.width > 1)
        PUT(w, ".s%u", below(w, t.width));
}

static void write_vector_leaf(writer *w, place at)
{
    const place component = typed(at, (type){at.type.element, 1});
    if (one_in(w, 2)) {
        static const char *const arrays[] = {"ints", "bytes", "shorts", "floats"};
        const unsigned array = below(w, 3) + is_real(at.type);
        expand(w, at, "$C(");
        PUT(w, "vload%u(0, %s + ", at.type.width, arrays[array]);
        write_index(w, at, at.type.width);
        PUT(w, "))");
        return;
    }
    expand(w, at, "(($T)(");
    for (unsigned i = one_in(w, 2) ? at.type.width : 1; i > 0; i--)
        expand(w, component, i > 1 ? "$e, " : "$e");
    PUT(w, "))");
}

static void write_leaf(writer *w, place at)
{
    if (!one_in(w, 3) && write_variable_of_type(w, at.type)) {
        static const char *const swizzles[] = {[2] = ".yx", [3] = ".zxy", [4] = ".wxxy", [8] = ".s70615243"};
        if (at.type.width > 1 && one_in(w, 3))
            PUT(w, "%s", swizzles[at.type.width]);
    } else if (at.type.width > 1) {
        write_vector_leaf(w, at);
    } else if (is_real(at.type) && one_in(w, 2)) {
        expand(w, at, "$C(floats[$x])");
    } else {
        expand(w, at, is_real(at.type) ? "$C((short)" : "$C(");
        /* Leaves hold indexes, which hold leaves, so there has to be a last level. */
        expand(w, at, at.depth < -1 ? (one_in(w, 2) ? "$v" : "$p") : ONE_OF(w, integer_leaves));
        PUT(w, ")");
    }
}

static void write_expression(writer *w, place at)
{
    char name[20];
    char replacement[24];
    name_type(at.type, name);
    snprintf(replacement, sizeof replacement, "(%s)1", name);
    const size_t number = begin_cut(w, replacement);
    at.depth--;
    if (at.depth <= 0 || one_in(w, 4))
        write_leaf(w, at);
    else
        expand(w, at, is_real(at.type) ? ONE_OF(w, real_forms) : ONE_OF(w, integer_forms));
    end_cut(w, number);
}

static void write_condition(writer *w, place at)
{
    const size_t number = begin_cut(w, "(1)");
    at.type = (type){random_type(w).element, 1};
    at.depth--;
    PUT(w, "(");
    expand(w, at, at.depth < -1 ? "$p < $P" : ONE_OF(w, conditions));
    PUT(w, ")");
    end_cut(w, number);
}

static void write_position(writer *w, place at)
{
    static const char *const global[] = {"x",
                                         "x",
                                         "x",
                                         "y",
                                         "y",
                                         "z",
                                         "item",
                                         "(int)get_global_id(0)",
                                         "(int)get_global_id(1)",
                                         "(int)get_global_id(mode)"};
    static const char *const grouped[] = {
        "me", "me", "(int)get_local_id(0)", "(int)get_local_id(1)", "(int)get_local_id(2)", "(int)get_group_id(0)"};
    if (at.loops > 0 && one_in(w, 4))
        PUT(w, "i%u", below(w, at.loops));
    else
        PUT(w, "%s", w->has_groups && one_in(w, 2) ? ONE_OF(w, grouped) : ONE_OF(w, global));
}

/* The same in a whole group, and from 0 to 63. */
static void write_uniform(writer *w, place at)
{
    static const char *const global[] = {"mode",
                                         "(width & 63)",
                                         "(salt & 63)",
                                         "(salt >> 26)",
                                         "(bytes[salt & 255] & 63)",
                                         "get_work_dim()",
                                         "(get_global_size(0) & 63)",
                                         "get_global_offset(0) % 64",
                                         "given.tag",
                                         "$k"};
    static const char *const grouped[] = {"(get_group_id(0) & 63)", "(get_group_id(1) & 63)",
                                          "(get_num_groups(0) & 63)", "(get_local_size(0) & 63)",
                                          "(bytes[get_group_id(0)] & 63)"};
    PUT(w, "(int)(");
    expand(w, at, w->has_groups && one_in(w, 2) ? ONE_OF(w, grouped) : ONE_OF(w, global));
    PUT(w, ")");
}

static void write_load(writer *w, place at)
{
    if (at.tile_readable && !one_in(w, 3)) {
        static const char *const reads[] = {
            "tile[members - 1 - me]",   "tile[(me + $k) % members]",   "tile[0]",       "tile[me]",
            "tile[(uint)$i % members]", "(me > 0 ? tile[me - 1] : 0)", "tile[me / $k]", "tile[$u % members]"};
        expand(w, at, ONE_OF(w, reads));
    } else {
        expand(w, at, ONE_OF(w, loads));
    }
}

bool expand_expression_letter(writer *w, place at, char letter)
{
    static const char *const constants[] = {"0",
                                            "1",
                                            "-1",
                                            "2",
                                            "127",
                                            "128",
                                            "255",
                                            "32767",
                                            "65535",
                                            "1000003",
                                            "0x7fffffff",
                                            "0x80000000u",
                                            "0x123456789abcdefl",
                                            "-77"};
    switch (letter) {
    case 'T':
        write_type(w, at.type);
        break;
    case 'C':
        write_conversion(w, at.type);
        break;
    case 'W':
        write_conversion(w, wrapping_type(at.type));
        break;
    case 'e':
        write_expression(w, at);
        break;
    case 'i':
        write_expression(w, typed(at, (type){INT, 1}));
        break;
    case 'o':
        write_converted(w, at);
        break;
    case 'c':
        write_condition(w, at);
        break;
    case 'v':
        write_any_variable(w);
        break;
    case 'p':
        write_position(w, at);
        break;
    case 'u':
        write_uniform(w, at);
        break;
    case 'l':
        write_load(w, at);
        break;
    case 'g':
        write_guarded_load(w, at);
        break;
    case 'x':
        write_index(w, at, 1);
        break;
    case 'y':
        write_index(w, at, 2);
        break;
    case 'a':
        expand(w, at, ONE_OF(w, private_reads));
        break;
    case 'k':
        PUT(w, "%u", 1 + below(w, 9));
        break;
    case 'K':
        PUT(w, "%s", ONE_OF(w, constants));
        break;
    case 'P':
        PUT(w, "%u", below(w, (unsigned)w->range.global[0] + 2));
        break;
    default:
        return false;
    }
    return true;
}
