/*
 * wrappers.c: a header with typed functions for each kernel.
 *
 * Parameters get a final underscore, since a kernel's names may be C++ keywords or the host's macros. C compilers
 * only warn of a wrong pointer, so in C each function hides behind a macro of the same name that makes it an error.
 */
#include "cli.h"

static const char checks[] =
    "#ifndef KRT_WANTS_\n"
    "#define KRT_WANTS_(type, p) _Generic((p), __typeof__(type) *: (p))\n"
    "#define KRT_WANTS_CONST_(type, p) _Generic((p), __typeof__(type) *: (p), const __typeof__(type) *: (p))\n"
    "#define KRT_WANTS_WRITABLE_(p) _Generic(1 ? (p) : krt_void_pointer_(), void *: (p))\n"
    "#define KRT_WANTS_SIZE_(bytes, p) _Generic((char (*)[sizeof *(p)])0, char (*)[bytes]: (p))\n"
    "#define KRT_WANTS_INTEGER_(x) _Generic((x) | 0, default: (x))\n"
    "#endif\n";

typedef struct c_type {
    const char *name, *constant;
    size_t bytes;
} c_type;

/* The parts of one function, which grow by a parameter at a time. */
typedef struct wrapper {
    krt_text parameters, locals, arguments, macro_parameters, macro_arguments;
} wrapper;

static bool is_number(const krt_param *param)
{
    return param->type >= KRT_TYPE_CHAR && param->type <= KRT_TYPE_DOUBLE;
}

static c_type c_type_of(const krt_param *param)
{
#define NUMBER(type, name) [KRT_TYPE_##type] = {#name, "KRT_TYPE_" #type, sizeof(name)}
    static const c_type numbers[] = {NUMBER(CHAR, int8_t),     NUMBER(UCHAR, uint8_t),  NUMBER(SHORT, int16_t),
                                     NUMBER(USHORT, uint16_t), NUMBER(INT, int32_t),    NUMBER(UINT, uint32_t),
                                     NUMBER(LONG, int64_t),    NUMBER(ULONG, uint64_t), NUMBER(HALF, uint16_t),
                                     NUMBER(FLOAT, float),     NUMBER(DOUBLE, double)};
    if (is_number(param))
        return numbers[param->type];
    return param->bytes ? (c_type){"void", "KRT_TYPE_STRUCT", param->bytes} : (c_type){"void", "KRT_TYPE_UCHAR", 1};
}

/* The host's struct has a name of its own, so only its size can be checked. */
static void add_pointer(wrapper *self, const krt_param *param, const char *name, bool is_const)
{
    const char *type = c_type_of(param).name;
    const bool checks_const = !is_number(param) && !is_const;
    krt_text *to = &self->macro_arguments;
    krt_text_printf(&self->parameters, ", %s%s *%s_", is_const ? "const " : "", type, name);
    krt_text_printf(&self->macro_parameters, ", %s_", name);
    krt_text_add(to, checks_const ? ", KRT_WANTS_WRITABLE_(" : ", ");
    if (is_number(param))
        krt_text_printf(to, "KRT_WANTS_%s(%s, %s_)", is_const ? "CONST_" : "", type, name);
    else if (param->bytes)
        krt_text_printf(to, "KRT_WANTS_SIZE_(%zu, %s_)", param->bytes, name);
    else
        krt_text_printf(to, "&*(%s_)", name);
    krt_text_add(to, checks_const ? ")" : "");
}

static void add_number(wrapper *self, const char *type, const char *name, const char *suffix, bool is_integer)
{
    krt_text_printf(&self->parameters, ", %s %s_%s", type, name, suffix);
    krt_text_printf(&self->macro_parameters, ", %s_%s", name, suffix);
    krt_text_printf(&self->macro_arguments, ", %s(%s_%s)", is_integer ? "KRT_WANTS_INTEGER_" : "", name, suffix);
}

static void add_value(wrapper *self, const krt_param *param, const char *name)
{
    const c_type type = c_type_of(param);
    if (is_number(param) && param->lanes == 1) {
        add_number(self, type.name, name, "", param->type < KRT_TYPE_FLOAT);
        krt_text_printf(&self->arguments, "krt_bytes(&%s_, %zu)", name, param->bytes);
        return;
    }
    add_pointer(self, param, name, true);
    /* A vector of three takes the room of four. */
    if (param->lanes == 3)
        krt_text_printf(&self->locals, "    const %1$s %2$s_padded[4] = {%2$s_[0], %2$s_[1], %2$s_[2], 0};\n",
                        type.name, name);
    krt_text_printf(&self->arguments, "krt_bytes(%s_%s, %zu)", name, param->lanes == 3 ? "padded" : "", param->bytes);
}

static void add_parameter(wrapper *self, const krt_param *param, const char *name, bool on_buffers)
{
    const bool is_const = param->is_const || param->space == KRT_SPACE_CONSTANT;
    krt_text_add(&self->arguments, "\n        ");
    if (param->space == KRT_SPACE_VALUE) {
        add_value(self, param, name);
    } else if (param->space == KRT_SPACE_LOCAL) {
        add_number(self, "size_t", name, "bytes", true);
        krt_text_printf(&self->arguments, "krt_local(%s_bytes)", name);
    } else if (on_buffers) {
        krt_text_printf(&self->parameters, ", krt_buffer *%s_", name);
        krt_text_printf(&self->macro_parameters, ", %s_", name);
        krt_text_printf(&self->macro_arguments, ", KRT_WANTS_(krt_buffer, %s_)", name);
        krt_text_printf(&self->arguments, "krt_buf(%s_)", name);
    } else {
        add_pointer(self, param, name, is_const);
        add_number(self, "size_t", name, "count", true);
        krt_text_printf(&self->arguments, "krt_typed_array(KRT_ARG_%sARRAY, %s, %zu, %s_, %s_count)",
                        is_const ? "CONST_" : "", c_type_of(param).constant, c_type_of(param).bytes, name, name);
    }
    krt_text_add(&self->arguments, ",");
}

static void write_wrapper(krt_text *code, const char *symbol, size_t index, const char *kernel,
                          const krt_signature *signature, bool on_buffers)
{
    wrapper parts = {};
    for (size_t i = 0; i < signature->param_count; i++) {
        char unnamed[32];
        snprintf(unnamed, sizeof unnamed, "parameter%zu", i + 1);
        add_parameter(&parts, &signature->params[i], *signature->params[i].name ? signature->params[i].name : unnamed,
                      on_buffers);
    }
    const char *suffix = on_buffers ? "_run_buffers" : "_run";
    krt_text_printf(code, "\nstatic inline krt_status %s%s(krt_range range%s)\n{\n%s", kernel, suffix,
                    krt_text_string(&parts.parameters), krt_text_string(&parts.locals));
    krt_text_printf(code, "    const krt_arg args[] = {%s\n        krt_no_arg_()};\n",
                    krt_text_string(&parts.arguments));
    krt_text_printf(code, "    return %s_run_(%zu, range, args, %zu);\n}\n", symbol, index, signature->param_count);
    krt_text_printf(code, "#ifndef __cplusplus\n#define %s%s(range%s) %s%s(range%s)\n#endif\n", kernel, suffix,
                    krt_text_string(&parts.macro_parameters), kernel, suffix, krt_text_string(&parts.macro_arguments));
    krt_text *const texts[] = {&parts.parameters, &parts.locals, &parts.arguments, &parts.macro_parameters,
                               &parts.macro_arguments};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        code->failed |= texts[i]->failed;
        krt_text_free(texts[i]);
    }
}

krt_status write_wrappers(krt_text *code, const char *symbol, krt_program *program)
{
    krt_text_printf(code, GENERATED_NOTICE "#ifndef KRT_HEADER_OF_%s\n#define KRT_HEADER_OF_%s\n\n", symbol, symbol);
    write_declarations(code, symbol);
    krt_text_add(code, checks);
    const char *name;
    for (size_t i = 0; (name = krt_program_kernel_name(program, i)); i++) {
        krt_kernel *kernel;
        const krt_status status = krt_program_kernel(program, name, &kernel);
        if (status != KRT_OK)
            return status;
        write_wrapper(code, symbol, i, name, krt_kernel_signature(kernel), false);
        write_wrapper(code, symbol, i, name, krt_kernel_signature(kernel), true);
        krt_kernel_release(kernel);
    }
    krt_text_add(code, "\n#endif\n");
    return KRT_OK;
}
