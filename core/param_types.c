#include "param_types.h"

#include "errors.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    NAME_BYTES = 48
};

typedef struct type_facts {
    const char *name;
    unsigned char bytes; /* 0 unless it is a number. */
    bool is_integer;
    bool is_signed;
} type_facts;

static const type_facts types[KRT_TYPE_SAMPLER + 1] = {
    [KRT_TYPE_UNKNOWN] = {"unknown", 0, false, false}, [KRT_TYPE_CHAR] = {"char", 1, true, true},
    [KRT_TYPE_UCHAR] = {"uchar", 1, true, false},      [KRT_TYPE_SHORT] = {"short", 2, true, true},
    [KRT_TYPE_USHORT] = {"ushort", 2, true, false},    [KRT_TYPE_INT] = {"int", 4, true, true},
    [KRT_TYPE_UINT] = {"uint", 4, true, false},        [KRT_TYPE_LONG] = {"long", 8, true, true},
    [KRT_TYPE_ULONG] = {"ulong", 8, true, false},      [KRT_TYPE_HALF] = {"half", 2, false, true},
    [KRT_TYPE_FLOAT] = {"float", 4, false, true},      [KRT_TYPE_DOUBLE] = {"double", 8, false, true},
    [KRT_TYPE_STRUCT] = {"struct", 0, false, false},   [KRT_TYPE_VOID] = {"void", 0, false, false},
    [KRT_TYPE_IMAGE] = {"image", 0, false, false},     [KRT_TYPE_SAMPLER] = {"sampler", 0, false, false},
};

static const type_facts *facts_of(krt_type type)
{
    return &types[(unsigned)type <= KRT_TYPE_SAMPLER ? type : KRT_TYPE_UNKNOWN];
}

/* With typedefs resolved: "float4 (16 bytes)" or "struct (12 bytes)". */
static const char *name_type(krt_type type, unsigned lanes, size_t bytes, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "%s%.0u (%zu byte%s)", facts_of(type)->name, lanes > 1 ? lanes : 0, bytes,
             bytes == 1 ? "" : "s");
    return name;
}

static const char *name_param_type(const krt_param *param, char name[NAME_BYTES])
{
    return name_type(param->type, param->lanes, param->bytes, name);
}

void describe_param(const krt_param *param, krt_text *text)
{
    static const char *const spaces[] = {"", "", "global ", "constant ", "local "};
    const bool is_pointer = param->space > KRT_SPACE_VALUE;
    krt_text_printf(text, "%s%s%s%s%s%s", spaces[param->space],
                    param->is_const && param->space == KRT_SPACE_GLOBAL ? "const " : "",
                    param->type_name[0] ? param->type_name : "unknown type", is_pointer || param->name[0] ? " " : "",
                    is_pointer ? "*" : "", param->name);
}

[[gnu::cold]] static krt_status refuse_value(const krt_param *param, const krt_arg *arg)
{
    char value[NAME_BYTES];
    char name[NAME_BYTES];
    if (arg->type == KRT_TYPE_LONG)
        snprintf(value, sizeof value, "%" PRId64, arg->data.as_long);
    else if (arg->type == KRT_TYPE_ULONG)
        snprintf(value, sizeof value, "%" PRIu64, arg->data.as_ulong);
    else
        snprintf(value, sizeof value, "%.17g", arg->data.as_double);
    return fail(KRT_ERROR_INVALID_ARGUMENT, "%s does not fit %s%s; pass a value that does, or change the parameter",
                value, name_param_type(param, name), facts_of(param->type)->is_integer ? " exactly" : "");
}

/* As a sign and the 64 low bits. False for a fraction, a NaN, or a number beyond every integer type. */
static bool as_integer(const krt_arg *arg, bool *is_negative, uint64_t *bits)
{
    if (arg->type != KRT_TYPE_DOUBLE) {
        *is_negative = arg->type == KRT_TYPE_LONG && arg->data.as_long < 0;
        *bits = arg->data.as_ulong;
        return true;
    }
    const double value = arg->data.as_double;
    if (isnan(value) || value < -0x1p63 || value >= 0x1p64)
        return false;
    *is_negative = value < 0;
    *bits = *is_negative ? (uint64_t)(int64_t)value : (uint64_t)value;
    return value == (*is_negative ? (double)(int64_t)*bits : (double)*bits);
}

static bool convert_to_integer(const type_facts *type, const krt_arg *arg, scalar *value)
{
    bool is_negative = false;
    uint64_t bits = 0;
    const uint64_t largest = UINT64_MAX >> (64 - 8 * type->bytes + type->is_signed);
    if (!as_integer(arg, &is_negative, &bits) || (is_negative ? !type->is_signed || ~bits > largest : bits > largest))
        return false;
    if (type->bytes == sizeof value->as_uchar)
        value->as_uchar = (uint8_t)bits;
    else if (type->bytes == sizeof value->as_ushort)
        value->as_ushort = (uint16_t)bits;
    else if (type->bytes == sizeof value->as_uint)
        value->as_uint = (uint32_t)bits;
    else
        value->as_ulong = bits;
    return true;
}

#define CONVERTED(to, arg)                                                                                             \
    ((arg)->type == KRT_TYPE_DOUBLE ? (to)(arg)->data.as_double                                                        \
     : (arg)->type == KRT_TYPE_LONG ? (to)(arg)->data.as_long                                                          \
                                    : (to)(arg)->data.as_ulong)

krt_status convert_value(const krt_param *param, const krt_arg *arg, scalar *value)
{
    const type_facts *type = facts_of(param->type);
    char name[NAME_BYTES];
    if (param->type == KRT_TYPE_UNKNOWN)
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "the driver does not tell its type, so krt_val cannot convert to it; use krt_bytes(&x, sizeof x)");
    if (type->bytes == 0 || param->lanes > 1 || param->type == KRT_TYPE_HALF)
        return fail(KRT_ERROR_INVALID_ARGUMENT,
                    "it wants a %s, and krt_val gives a number; use krt_bytes(&x, sizeof x)",
                    name_param_type(param, name));

    if (type->is_integer)
        return convert_to_integer(type, arg, value) ? KRT_OK : refuse_value(param, arg);
    if (param->type == KRT_TYPE_DOUBLE) {
        value->as_double = CONVERTED(double, arg);
        return KRT_OK;
    }
    /* Half a step above FLT_MAX is where a double starts to round to infinity. */
    if (arg->type == KRT_TYPE_DOUBLE && isfinite(arg->data.as_double) && fabs(arg->data.as_double) >= FLT_MAX + 0x1p103)
        return refuse_value(param, arg);
    value->as_float = CONVERTED(float, arg);
    return KRT_OK;
}

/* C has no half, so 16-bit integers stand in for it. */
static bool serves(const krt_param *param, const krt_arg *arg)
{
    const type_facts *wanted = facts_of(param->type);
    const type_facts *given = facts_of(arg->type);
    if (param->type == KRT_TYPE_UNKNOWN || param->type == KRT_TYPE_VOID)
        return true;
    if (param->type == KRT_TYPE_STRUCT)
        return !given->bytes && (!param->bytes || arg->extra == param->bytes);
    if (!given->bytes)
        return arg->extra % param->bytes == 0 || (arg->extra == wanted->bytes && param->lanes > 1);
    return arg->extra == wanted->bytes && (given->is_integer == wanted->is_integer || param->type == KRT_TYPE_HALF);
}

krt_status check_array_type(const krt_param *param, const krt_arg *arg, size_t bytes)
{
    char wanted[NAME_BYTES];
    char given[NAME_BYTES];
    if (!serves(param, arg))
        return fail(KRT_ERROR_INVALID_ARGUMENT, "it wants an array of %s, and got an array of %s; make the types agree",
                    name_param_type(param, wanted), name_type(arg->type, 1, arg->extra, given));
    if (param->lanes > 1 && bytes % param->bytes != 0)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "%zu bytes are not a whole number of %s; pad the array%s", bytes,
                    name_param_type(param, wanted), param->lanes == 3 ? ": a 3-vector takes the room of 4" : "");
    return KRT_OK;
}

krt_status check_slice_start(const krt_param *param, size_t offset)
{
    /* A struct's alignment is not known, but it is at least this unless all of its members are small. */
    const size_t struct_step = param->bytes % 4 == 0 && param->bytes ? 4 : 1;
    const size_t lane_bytes = facts_of(param->type)->bytes;
    const size_t step = lane_bytes ? lane_bytes : struct_step;
    if (param->type == KRT_TYPE_VOID || (offset & (step - 1)) == 0)
        return KRT_OK;
    return fail(KRT_ERROR_INVALID_ARGUMENT,
                "the slice starts at byte %zu, inside an element; offsets are in bytes, so use a multiple of %zu",
                offset, step);
}

krt_status check_value_bytes(const krt_param *param, size_t bytes)
{
    char name[NAME_BYTES];
    if (bytes == 0)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "krt_bytes was given a size of 0; pass the value's sizeof");
    if (param->bytes == 0 || param->bytes == bytes)
        return KRT_OK;
    return fail(KRT_ERROR_INVALID_ARGUMENT, "it wants a %s, and krt_bytes gave %zu bytes; match the kernel's layout%s",
                name_param_type(param, name), bytes, param->lanes == 3 ? ": a 3-vector takes the room of 4" : "");
}
