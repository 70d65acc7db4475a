/* krt_macros.h: how krt_array, krt_out, krt_val and krt_run learn their arguments' types. Include krt.h instead. */
#ifndef KRT_KRT_H
#include "krt.h"
#elif !defined(KRT_KRT_MACROS_H)
#define KRT_KRT_MACROS_H

static inline krt_arg krt_no_arg_(void)
{
    const krt_arg arg = {KRT_ARG_NONE, KRT_TYPE_UNKNOWN, {NULL}, 0, 0};
    return arg;
}

static inline krt_arg krt_long_(int64_t value)
{
    krt_arg arg = {KRT_ARG_VALUE, KRT_TYPE_LONG, {NULL}, 0, 0};
    arg.data.as_long = value;
    return arg;
}

static inline krt_arg krt_ulong_(uint64_t value)
{
    krt_arg arg = {KRT_ARG_VALUE, KRT_TYPE_ULONG, {NULL}, 0, 0};
    arg.data.as_ulong = value;
    return arg;
}

static inline krt_arg krt_double_(double value)
{
    krt_arg arg = {KRT_ARG_VALUE, KRT_TYPE_DOUBLE, {NULL}, 0, 0};
    arg.data.as_double = value;
    return arg;
}

#ifndef __cplusplus

/* These two are never defined: they appear only where nothing is evaluated. */
void *krt_void_pointer_(void);
#define KRT_8_(x) x, x, x, x, x, x, x, x
#define KRT_64_(x) KRT_8_(x), KRT_8_(x), KRT_8_(x), KRT_8_(x), KRT_8_(x), KRT_8_(x), KRT_8_(x), KRT_8_(x)
char krt_run_takes_krt_args_(KRT_64_(krt_arg), ...);

/* clang-format off */
#define KRT_TYPE_OF_(x) _Generic((x),                                                                                  \
    _Bool: KRT_TYPE_UCHAR, char: KRT_TYPE_CHAR, signed char: KRT_TYPE_CHAR, unsigned char: KRT_TYPE_UCHAR,             \
    short: KRT_TYPE_SHORT, unsigned short: KRT_TYPE_USHORT, int: KRT_TYPE_INT, unsigned: KRT_TYPE_UINT,                \
    long: KRT_TYPE_LONG, unsigned long: KRT_TYPE_ULONG, long long: KRT_TYPE_LONG, unsigned long long: KRT_TYPE_ULONG,  \
    float: KRT_TYPE_FLOAT, double: KRT_TYPE_DOUBLE, long double: KRT_TYPE_DOUBLE, default: KRT_TYPE_STRUCT)

/* Adding 0 promotes small integers, enums and bit-fields. A pointer or struct matches nothing. */
#define krt_val(x) _Generic((x) + 0,                                                                                   \
    int: krt_long_, long: krt_long_, long long: krt_long_,                                                             \
    unsigned: krt_ulong_, unsigned long: krt_ulong_, unsigned long long: krt_ulong_,                                   \
    float: krt_double_, double: krt_double_, long double: krt_double_)(x)

/* Beside a void pointer, any pointer becomes a void pointer with its own qualifiers. */
#define KRT_IF_CONST_(p, yes, no) _Generic(1 ? (p) : krt_void_pointer_(), const void *: (yes), default: (no))

/* An array decays to a pointer, so one test refuses both. */
#define KRT_ELEMENT_BYTES_(p) (sizeof *(p) + 0 * sizeof(struct {                                                       \
    _Static_assert(__builtin_classify_type(*(p)) != __builtin_classify_type(krt_void_pointer_()),                      \
                   "KRT takes a flat array, not an array of arrays or pointers: pass &a[0][0] and the full count");    \
    char unused; }))
/* clang-format on */

#define KRT_ARRAY_(p, count, kind, const_kind)                                                                         \
    krt_typed_array(KRT_IF_CONST_(p, const_kind, kind), KRT_TYPE_OF_(*(p)), KRT_ELEMENT_BYTES_(p), (p), (count))
#define krt_array(p, count) KRT_ARRAY_(p, count, KRT_ARG_ARRAY, KRT_ARG_CONST_ARRAY)
#define krt_out(p, count) KRT_ARRAY_(p, count, KRT_ARG_OUT, KRT_ARG_CONST_OUT)

/* An initializer would take a bare number as a krt_arg's first field. A prototype does not. */
#define KRT_LIST_(...)                                                                                                 \
    (const krt_arg[]){__VA_ARGS__}, sizeof((const krt_arg[]){__VA_ARGS__}) / sizeof(krt_arg) -                         \
                                        sizeof(krt_run_takes_krt_args_(__VA_ARGS__, KRT_64_(krt_no_arg_())))
#define krt_args(...) KRT_LIST_(__VA_ARGS__, krt_no_arg_())

/* The extra argument lets a kernel have none, which C11 does not allow a macro. */
#define KRT_AFTER_2_(call, a, b, ...) call(a, b, KRT_LIST_(__VA_ARGS__))
#define KRT_AFTER_3_(call, a, b, c, ...) call(a, b, c, KRT_LIST_(__VA_ARGS__))
#define krt_run(...) KRT_AFTER_2_(krt_runv, __VA_ARGS__, krt_no_arg_())
#define krt_prepare(...) KRT_AFTER_2_(krt_preparev, __VA_ARGS__, krt_no_arg_())
#define krt_start(...) KRT_AFTER_3_(krt_startv, __VA_ARGS__, krt_no_arg_())
#define krt_then(...) KRT_AFTER_3_(krt_thenv, __VA_ARGS__, krt_no_arg_())
#define krt_repeat(...) KRT_AFTER_3_(krt_repeatv, __VA_ARGS__, krt_no_arg_())

#else

#include <type_traits>

template <typename T> constexpr krt_type krt_type_of_()
{
    static_assert(!std::is_array_v<T> && !std::is_pointer_v<T>,
                  "KRT takes a flat array, not an array of arrays or pointers: pass &a[0][0] and the full count");
    if constexpr (std::is_floating_point_v<T>)
        return sizeof(T) == sizeof(float) ? KRT_TYPE_FLOAT : KRT_TYPE_DOUBLE;
    else if constexpr (std::is_enum_v<T>)
        return krt_type_of_<std::underlying_type_t<T>>();
    else if constexpr (std::is_integral_v<T>)
        return static_cast<krt_type>(KRT_TYPE_CHAR + 2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
    else
        return KRT_TYPE_STRUCT;
}

template <typename T> krt_arg krt_array(T *p, size_t count)
{
    return krt_typed_array(std::is_const_v<T> ? KRT_ARG_CONST_ARRAY : KRT_ARG_ARRAY, krt_type_of_<T>(), sizeof(T), p,
                           count);
}

template <typename T> krt_arg krt_out(T *p, size_t count)
{
    return krt_typed_array(std::is_const_v<T> ? KRT_ARG_CONST_OUT : KRT_ARG_OUT, krt_type_of_<T>(), sizeof(T), p,
                           count);
}

template <typename T> krt_arg krt_val(T value)
{
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>, "krt_val takes a number: use krt_bytes or krt_array");
    if constexpr (std::is_floating_point_v<T>)
        return krt_double_(static_cast<double>(value));
    else if constexpr (std::is_unsigned_v<T>)
        return krt_ulong_(value);
    else
        return krt_long_(static_cast<int64_t>(value));
}

template <typename... Args> struct krt_list_ {
    static_assert((std::is_same_v<Args, krt_arg> && ...), "wrap each argument in krt_val, krt_array or their kin");
    krt_arg items[sizeof...(Args) + 1];
};

template <typename... Args> krt_status krt_run(krt_kernel *kernel, krt_range range, Args... args)
{
    return krt_runv(kernel, range, krt_list_<Args...>{{args..., krt_no_arg_()}}.items, sizeof...(args));
}

template <typename... Args> krt_status krt_prepare(krt_kernel *kernel, krt_range range, Args... args)
{
    return krt_preparev(kernel, range, krt_list_<Args...>{{args..., krt_no_arg_()}}.items, sizeof...(args));
}

template <typename... Args> krt_status krt_start(krt_job **job, krt_kernel *kernel, krt_range range, Args... args)
{
    return krt_startv(job, kernel, range, krt_list_<Args...>{{args..., krt_no_arg_()}}.items, sizeof...(args));
}

template <typename... Args> krt_status krt_then(krt_job *job, krt_kernel *kernel, krt_range range, Args... args)
{
    return krt_thenv(job, kernel, range, krt_list_<Args...>{{args..., krt_no_arg_()}}.items, sizeof...(args));
}

template <typename... Args> krt_status krt_repeat(krt_passes *passes, krt_kernel *kernel, krt_range range, Args... args)
{
    return krt_repeatv(passes, kernel, range, krt_list_<Args...>{{args..., krt_no_arg_()}}.items, sizeof...(args));
}

#endif
#endif
