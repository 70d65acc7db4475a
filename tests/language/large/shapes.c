#include "shapes.h"

#define PUT(...) krt_text_printf(source, __VA_ARGS__)

static unsigned scramble(unsigned number)
{
    return (number + 1) * 2654435761u >> 3;
}

static void begin_kernel(krt_text *source)
{
    PUT("kernel void large(global const uint *in, global uint *out) {\n"
        "uint i = get_global_id(0), a = in[i], b = i, c = 3, d = 4;\n");
}

static void end_kernel(krt_text *source)
{
    PUT("out[i] = a + b + c + d;\n}\n");
}

static void write_rounds(krt_text *source, unsigned first, unsigned count)
{
    for (unsigned n = first; n < first + count; n++) {
        const char *v = &"abcdabc"[n % 4];
        PUT("%c = rotate(%c + ((%c & %c) | (~%c & %c)) + %uu, %uu) + %c;\n", v[0], v[0], v[1], v[2], v[1], v[3],
            scramble(n), 1 + n % 31, v[1]);
    }
}

/* A library of which the kernel uses a little. Seven lines for each entry. */
static void write_headers(krt_text *source, unsigned size)
{
    for (unsigned n = 0; n < size; n++)
        PUT("#define MIX%u(x) ((x) * %uu + ((x) >> 7))\ntypedef struct { uint low, high; } pair%u;\n"
            "%suint step%u(uint x)\n{\n    pair%u p = {MIX%u(x), x};\n    return p.low ^ min(p.high, 9u);\n}\n",
            n, scramble(n), n, n % 2 ? "static inline " : "", n, n, n);
    begin_kernel(source);
    for (unsigned n = 0; n < size; n += 100)
        PUT("a += step%u(a);\n", n);
    end_kernel(source);
}

static void write_hash(krt_text *source, unsigned size)
{
    begin_kernel(source);
    write_rounds(source, 0, size);
    end_kernel(source);
}

static void write_interpreter(krt_text *source, unsigned size)
{
    begin_kernel(source);
    PUT("for (int step = 0; step < 20; step++) switch ((a + step) %% %uu) {\n", size);
    for (unsigned n = 0; n < size; n++) {
        PUT("case %u:\n", n);
        write_rounds(source, n, 2);
        PUT("%sbreak;\n", n % 5 ? "" : "a ^= in[b % 320];\n");
    }
    PUT("}\n");
    end_kernel(source);
}

static void write_calls(krt_text *source, unsigned size)
{
    PUT("void compress(uint *state, uint word) {\nuint a = state[0] + word, b = state[1], c = state[2], d = "
        "state[3];\n");
    write_rounds(source, 0, 320);
    PUT("state[0] += a; state[1] += b; state[2] += c; state[3] += d;\n}\n");
    begin_kernel(source);
    PUT("uint state[4] = {a, b, c, d};\n");
    for (unsigned n = 0; n < size; n++)
        PUT("%scompress(state, %uu);\n", n % 3 ? "" : "if (state[1] & 4) ", scramble(n));
    PUT("a = state[0] ^ state[3];\n");
    end_kernel(source);
}

/* Inlining it all would double the code at each level. */
static void write_call_tree(krt_text *source, unsigned size)
{
    PUT("uint level0(uint x) { return x * 2654435761u + 1; }\n");
    for (unsigned n = 1; n <= size; n++)
        PUT("uint level%u(uint x) { return x & 16 ? level%u(x + %uu) * 3 : level%u(rotate(x, 5u)) + x; }\n", n, n - 1,
            scramble(n), n - 1);
    begin_kernel(source);
    PUT("a = level%u(c + get_global_size(0));\n", size);
    end_kernel(source);
}

static void write_private_arrays(krt_text *source, unsigned size)
{
    begin_kernel(source);
    PUT("uint table[%u] = {", size);
    for (unsigned n = 0; n < size; n++)
        PUT("%uu,\n", scramble(n));
    PUT("}, zeros[%u] = {0};\nfor (int n = 0; n < 100; n++) {\na += table[a %% %uu];\nzeros[b %% %uu] += a;\n"
        "table[b %% %uu] ^= a;\nb += zeros[a %% %uu] + n;\n}\n",
        size, size, size, size, size);
    end_kernel(source);
}

static void write_branches(krt_text *source, unsigned size)
{
    begin_kernel(source);
    for (unsigned n = 0; n < size; n++) {
        PUT("if ((%c & 255) > %u) {\n", "abcd"[n % 4], scramble(n) % 256);
        write_rounds(source, n, 1);
        PUT("} else {\n%c += in[(i + %u) %% 320];\n}\n%s", "abcd"[n % 4], n, n % 16 ? "" : "if (a == 77) return;\n");
    }
    end_kernel(source);
}

static void write_loops(krt_text *source, unsigned size)
{
    begin_kernel(source);
    for (unsigned n = 0; n < size; n++) {
        PUT("for (uint n = %s; n < 8; n++) {\n", n % 2 ? "0" : "b & 7");
        write_rounds(source, n, 2);
        PUT("}\n");
    }
    end_kernel(source);
}

static void write_barriers(krt_text *source, unsigned size)
{
    begin_kernel(source);
    PUT("local uint tile[64];\nuint me = get_local_id(0);\n");
    for (unsigned n = 0; n < size; n++) {
        PUT("tile[me] = a;\nbarrier(CLK_LOCAL_MEM_FENCE);\nb += tile[me ^ %u];\n", 1u << n % 6);
        write_rounds(source, n, 2);
        PUT("barrier(CLK_LOCAL_MEM_FENCE);\n");
    }
    end_kernel(source);
}

/* As generated chemistry or finance code has. Only its being finite is compared. */
static void write_formulas(krt_text *source, unsigned size)
{
    static const char *const functions[] = {"exp(-x * x)", "log(1 + x * x)", "sin(x)", "pow(2 + x * x, 0.3f)"};
    begin_kernel(source);
    PUT("float x = a & 7, sum = 0;\n");
    for (unsigned n = 0; n < size; n++)
        PUT("x = 0.%uf * %s + 0.1f;\nsum += x;\n", scramble(n), functions[n % 4]);
    PUT("b = isfinite(sum);\n");
    end_kernel(source);
}

const large_shape large_shapes[] = {
    {"headers", 10000, write_headers},  {"hash", 10000, write_hash},         {"switch", 2000, write_interpreter},
    {"calls", 200, write_calls},        {"call-tree", 200, write_call_tree}, {"private", 20000, write_private_arrays},
    {"branches", 1000, write_branches}, {"loops", 500, write_loops},         {"barriers", 100, write_barriers},
    {"formulas", 1000, write_formulas},
};

const size_t large_shape_count = sizeof large_shapes / sizeof *large_shapes;
