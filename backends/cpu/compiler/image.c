/* image.c: reads each kernel's signature from clang's metadata, and writes the program image. */
#include "codegen/codegen.h"
#include "compiler.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

#define DIMENSIONS_MARK "krt.dimensions"

typedef struct image_writer {
    krt_text *image;
    size_t next_kernel; /* Offsets, because the image moves as it grows. */
    size_t next_parameter;
} image_writer;

static bool is_kernel(LLVMValueRef function)
{
    return !LLVMIsDeclaration(function) && LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv;
}

/* Returns NULL if the kernel has no such metadata. */
static LLVMValueRef metadata_item(LLVMValueRef kernel, const char *kind, unsigned index)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(kernel));
    const unsigned wanted = LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind));
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    LLVMValueRef item = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            item = LLVMGetOperand(LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i)), index);
    LLVMDisposeValueMetadataEntries(entries);
    return item;
}

static uint64_t metadata_number(LLVMValueRef kernel, const char *kind, unsigned index)
{
    LLVMValueRef item = metadata_item(kernel, kind, index);
    return item ? LLVMConstIntGetZExtValue(item) : 0;
}

static uint64_t add_string(krt_text *image, const char *text, size_t length)
{
    const uint64_t offset = image->length;
    krt_text_append(image, text, length);
    krt_text_append(image, "", 1);
    return offset;
}

static uint64_t add_metadata_string(krt_text *image, LLVMValueRef kernel, const char *kind, unsigned index)
{
    unsigned length = 0;
    LLVMValueRef item = metadata_item(kernel, kind, index);
    const char *text = item ? LLVMGetMDString(item, &length) : "";
    return add_string(image, text, length);
}

/* For a pointer, the name of what it points to. Turns "float __attribute__((ext_vector_type(4)))" into "float4". */
static uint64_t add_type_name(krt_text *image, LLVMValueRef kernel, const char *kind, unsigned index)
{
    static const char marker[] = " __attribute__((ext_vector_type(";
    const uint64_t offset = add_metadata_string(image, kernel, kind, index);
    if (image->failed)
        return 0;
    char *name = image->data + offset, *attribute = strstr(name, marker);
    if (attribute) {
        const char *count = attribute + strlen(marker);
        const size_t digits = strspn(count, "0123456789");
        const char *rest = count + digits + strspn(count + digits, ")");
        memmove(attribute, count, digits);
        memmove(attribute + digits, rest, strlen(rest) + 1);
    }
    name[strcspn(name, "*")] = '\0';
    return offset;
}

static LLVMTypeRef value_type(LLVMValueRef kernel, unsigned index)
{
    LLVMAttributeRef by_value =
        LLVMGetEnumAttributeAtIndex(kernel, index + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    return by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(kernel, index));
}

static void write_parameter(image_writer *writer, LLVMValueRef kernel, unsigned index)
{
    static const krt_space spaces[] = {KRT_SPACE_VALUE, KRT_SPACE_GLOBAL, KRT_SPACE_CONSTANT, KRT_SPACE_LOCAL};
    krt_text *image = writer->image;
    image_parameter parameter = {.space = spaces[metadata_number(kernel, "kernel_arg_addr_space", index) % 4],
                                 .lanes = 1};
    parameter.name = add_metadata_string(image, kernel, "kernel_arg_name", index);
    parameter.type_name = add_type_name(image, kernel, "kernel_arg_type", index);
    parameter.resolved_name = add_type_name(image, kernel, "kernel_arg_base_type", index);
    const uint64_t qualifiers = add_metadata_string(image, kernel, "kernel_arg_type_qual", index);
    if (image->failed)
        return;
    parameter.is_const = strstr(image->data + qualifiers, "const") != NULL;
    if (!describe_named_type(image->data + parameter.resolved_name, &parameter) && parameter.space == KRT_SPACE_VALUE)
        describe_stored_type(LLVMGetGlobalParent(kernel), value_type(kernel, index), &parameter);
    memcpy(image->data + writer->next_parameter, &parameter, sizeof parameter);
    writer->next_parameter += sizeof parameter;
}

static uint64_t marked_dimensions(LLVMValueRef function)
{
    return metadata_number(function, DIMENSIONS_MARK, 0);
}

/* Marks the callers of `callee`, and theirs. With `dimensions` at 0, each call's argument names an axis. */
static void mark_callers(LLVMValueRef callee, uint64_t dimensions)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(callee));
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call || !(dimensions || LLVMIsAConstantInt(LLVMGetOperand(call, 0))))
            continue;
        const uint64_t needed = dimensions ? dimensions : LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)) + 1;
        LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
        if (needed > 3 || needed <= marked_dimensions(caller))
            continue;
        LLVMMetadataRef number = LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), needed, false));
        LLVMGlobalSetMetadata(caller, LLVMGetMDKindIDInContext(context, DIMENSIONS_MARK, strlen(DIMENSIONS_MARK)),
                              LLVMMDNodeInContext2(context, &number, 1));
        mark_callers(caller, needed);
    }
}

static void mark_dimensions(LLVMModuleRef module)
{
    static const char *const queries[] = {"_Z13get_global_idj", "_Z12get_group_idj"};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (LLVMGetNamedFunction(module, queries[i]))
            mark_callers(LLVMGetNamedFunction(module, queries[i]), 0);
}

static void write_kernel(image_writer *writer, LLVMValueRef kernel)
{
    char refusal[CODEGEN_MESSAGE_BYTES] = "";
    kernel_facts facts = {};
    if (codegen_inspect(kernel, &facts, refusal))
        refusal[0] = '\0';
    image_kernel record = {
        .parameter_count = LLVMCountParams(kernel),
        .uses_group = facts.uses_group,
        .dimensions = marked_dimensions(kernel) ? (uint32_t)marked_dimensions(kernel) : 1,
        .counts = codegen_find_counts(kernel),
        .local_bytes = facts.local_bytes,
        .private_bytes = facts.private_bytes,
    };
    size_t length;
    const char *name = LLVMGetValueName2(kernel, &length);
    record.name = add_string(writer->image, name, length);
    record.refusal = add_string(writer->image, refusal, strlen(refusal));
    for (unsigned axis = 0; axis < 3; axis++)
        record.required_local[axis] = metadata_number(kernel, "reqd_work_group_size", axis);
    if (writer->image->failed)
        return;
    memcpy(writer->image->data + writer->next_kernel, &record, sizeof record);
    writer->next_kernel += sizeof record;
    for (unsigned i = 0; i < record.parameter_count; i++)
        write_parameter(writer, kernel, i);
}

/* Each kernel's compile reads the whole module again. */
static void drop_unused_functions(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetLastFunction(module), earlier; function; function = earlier) {
        earlier = LLVMGetPreviousFunction(function);
        if (!is_kernel(function) && !LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
}

void write_image(LLVMModuleRef module, const krt_text *log, krt_text *image)
{
    image_header header = {};
    drop_unused_functions(module);
    mark_dimensions(module);
    krt_text_append(image, &header, sizeof header);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function)) {
        if (is_kernel(function)) {
            header.kernel_count++;
            header.parameter_count += LLVMCountParams(function);
            krt_text_append(image, &(image_kernel){}, sizeof(image_kernel));
        }
    }
    image_writer writer = {image, sizeof header, image->length};
    for (uint64_t i = 0; i < header.parameter_count; i++)
        krt_text_append(image, &(image_parameter){}, sizeof(image_parameter));
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        if (is_kernel(function))
            write_kernel(&writer, function);

    header.log = add_string(image, log->data, log->length);
    header.bitcode = image->length;
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    krt_text_append(image, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    if (!image->failed)
        memcpy(image->data, &header, sizeof header);
}
