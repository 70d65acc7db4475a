/* entry.c: build the two symbols of kernel_abi.h, which unpack a launch and run the regions over a box. */
#include "sweep.h"
#include "totals.h"

#define WORD(type, member) (offsetof(type, member) / sizeof(uint64_t))

enum {
    ENTRY_LAUNCH,
    ENTRY_ARGUMENTS,
    ENTRY_SCRATCH,
    ENTRY_BOX,
    ENTRY_PARAMETER_COUNT
};

typedef struct entry {
    unit *u;
    const kernel *k;
    const plan *p;
    LLVMValueRef function;
    LLVMValueRef region; /* Any of them, for its type. */
    LLVMValueRef *arguments;
    LLVMTypeRef id_type;
} entry;

static LLVMValueRef read_word(const entry *e, uint32_t parameter, size_t word, LLVMTypeRef type)
{
    unit *u = e->u;
    LLVMValueRef address =
        build_byte_offset(u, LLVMGetParam(e->function, parameter), integer(u->i64, (int64_t)(word * sizeof(uint64_t))));
    if (has_kind(type, LLVMPointerTypeKind))
        return build_load(u, type, address, sizeof(uint64_t));
    return LLVMBuildTruncOrBitCast(u->builder, build_load(u, u->i64, address, sizeof(uint64_t)), type, "");
}

static LLVMValueRef in_scratch(const entry *e, LLVMValueRef offset, LLVMTypeRef type)
{
    LLVMValueRef address = build_byte_offset(e->u, LLVMGetParam(e->function, ENTRY_SCRATCH), offset);
    if (LLVMTypeOf(address) == type)
        return address;
    return LLVMBuildIntToPtr(e->u->builder, LLVMBuildPtrToInt(e->u->builder, address, e->u->i64, ""), type, "");
}

static LLVMValueRef unpack_argument(const entry *e, uint32_t index)
{
    unit *u = e->u;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(e->region, CONTEXT_COUNT + index));
    LLVMTypeRef copied = e->k->value_types[index];
    const size_t word = index * sizeof(krt_cpu_argument) / sizeof(uint64_t);
    if (!copied && has_kind(type, LLVMPointerTypeKind)) {
        if (LLVMGetPointerAddressSpace(type) == SPACE_LOCAL)
            return in_scratch(e, read_word(e, ENTRY_ARGUMENTS, word, u->i64), type);
        return read_word(e, ENTRY_ARGUMENTS, word, type);
    }
    LLVMValueRef bytes = read_word(e, ENTRY_ARGUMENTS, word, u->pointer);
    if (!copied)
        return build_load(u, type, bytes, 1);
    LLVMValueRef aligned = new_variable(u, copied);
    LLVMSetAlignment(aligned, KRT_CPU_SCRATCH_ALIGNMENT);
    LLVMBuildMemCpy(u->builder, aligned, 1, bytes, 1, integer(u->i64, (int64_t)size_of(u, copied)));
    return aligned;
}

/* Enough for the largest tile, if private memory does not have to last across barriers. */
static uint32_t tile_slots(const entry *e)
{
    const tile size = e->p->regions[0].size;
    return size.lanes * size.parts * size.rows;
}

static LLVMValueRef count_slots(const entry *e)
{
    unit *u = e->u;
    if (!e->k->has_barriers)
        return integer(u->i32, tile_slots(e));
    LLVMValueRef slots = integer(u->i32, 1);
    for (uint32_t axis = 0; axis < 3; axis++)
        slots = LLVMBuildMul(u->builder, slots, e->arguments[CONTEXT_LOCAL_SIZE + axis], "");
    slots = LLVMBuildAdd(u->builder, slots, integer(u->i32, 2 * KRT_CPU_SLOT_ROUNDING - 1), "");
    return LLVMBuildAnd(u->builder, slots, integer(u->i32, -(int64_t)KRT_CPU_SLOT_ROUNDING), "");
}

static uint64_t item_memory_offset(const kernel *k)
{
    return round_up(k->local_bytes, KRT_CPU_SCRATCH_ALIGNMENT);
}

static void unpack_launch(const entry *e)
{
    unit *u = e->u;
    LLVMValueRef *arguments = e->arguments;
    for (uint32_t axis = 0; axis < 3; axis++) {
        arguments[CONTEXT_GROUP_ID + axis] = integer(e->id_type, 0);
        arguments[CONTEXT_GLOBAL_SIZE + axis] =
            read_word(e, ENTRY_LAUNCH, WORD(krt_cpu_launch, global) + axis, e->id_type);
        arguments[CONTEXT_GROUP_COUNT + axis] =
            read_word(e, ENTRY_LAUNCH, WORD(krt_cpu_launch, groups) + axis, e->id_type);
        arguments[CONTEXT_GLOBAL_OFFSET + axis] =
            read_word(e, ENTRY_LAUNCH, WORD(krt_cpu_launch, offset) + axis, e->id_type);
        arguments[CONTEXT_LOCAL_SIZE + axis] =
            u->variant.local[0] ? integer(u->i32, u->variant.local[axis])
                                : read_word(e, ENTRY_LAUNCH, WORD(krt_cpu_launch, local) + axis, u->i32);
    }
    arguments[CONTEXT_DIMENSIONS] = read_word(e, ENTRY_LAUNCH, WORD(krt_cpu_launch, dimensions), u->i32);
    arguments[CONTEXT_ARGUMENTS] = LLVMGetParam(e->function, ENTRY_ARGUMENTS);
    arguments[CONTEXT_LOCAL_MEMORY] =
        in_scratch(e, integer(u->i64, 0), LLVMPointerTypeInContext(u->context, SPACE_LOCAL));
    arguments[CONTEXT_ITEM_MEMORY] = in_scratch(e, integer(u->i64, (int64_t)item_memory_offset(e->k)), u->pointer);
    arguments[CONTEXT_ITEM_SLOTS] = count_slots(e);
    arguments[CONTEXT_STATE_IN] = new_variable(u, LLVMArrayType2(u->i8, e->k->state_bytes));
    arguments[CONTEXT_STATE_OUT] = new_variable(u, LLVMArrayType2(u->i8, e->k->state_bytes));
    for (uint32_t i = CONTEXT_COUNT; i < LLVMCountParams(e->region); i++)
        arguments[i] = unpack_argument(e, i - CONTEXT_COUNT);
}

static void jump_to_next_region(const entry *e, uint32_t region, const LLVMBasicBlockRef *starts,
                                LLVMBasicBlockRef finished)
{
    unit *u = e->u;
    LLVMValueRef jump =
        LLVMBuildSwitch(u->builder, build_load(u, u->i32, e->arguments[CONTEXT_STATE_OUT], 1), finished, 2);
    const pointer_list *next = &e->k->next_regions[region];
    for (uint32_t i = 0; i < next->count; i++)
        LLVMAddCase(jump, next->items[i], starts[LLVMConstIntGetZExtValue(next->items[i])]);
}

static void run_group(const entry *e, const item_box *items)
{
    unit *u = e->u;
    const uint32_t count = e->k->regions.count;
    if (!e->k->has_barriers) {
        build_sweep(u, e->k, e->p, 0, items, e->arguments);
        return;
    }
    LLVMBasicBlockRef *starts = ARENA_NEW(&u->memory, LLVMBasicBlockRef, count);
    for (uint32_t r = 0; r < count; r++)
        starts[r] = new_block(u);
    LLVMBasicBlockRef finished = new_block(u);
    LLVMValueRef state_bytes = integer(u->i64, (int64_t)e->k->state_bytes);
    LLVMBuildBr(u->builder, starts[0]);
    for (uint32_t r = 0; r < count; r++) {
        LLVMPositionBuilderAtEnd(u->builder, starts[r]);
        LLVMBuildMemCpy(u->builder, e->arguments[CONTEXT_STATE_IN], 1, e->arguments[CONTEXT_STATE_OUT], 1, state_bytes);
        build_store(u, integer(u->i32, NO_NEXT_REGION), e->arguments[CONTEXT_STATE_OUT], 1);
        build_sweep(u, e->k, e->p, r, items, e->arguments);
        jump_to_next_region(e, r, starts, finished);
    }
    LLVMPositionBuilderAtEnd(u->builder, finished);
}

static void run_groups(const entry *e, const item_box *groups)
{
    unit *u = e->u;
    counted_loop loops[3];
    item_box items;
    for (uint32_t i = 3; i-- > 0;) {
        const uint32_t axis = e->p->axes[i];
        loops[i] = begin_loop(u, groups->begin[axis], groups->end[axis], 1);
        e->arguments[CONTEXT_GROUP_ID + axis] = loops[i].index;
        items.begin[axis] = integer(e->id_type, 0);
        items.end[axis] = LLVMBuildZExtOrBitCast(u->builder, e->arguments[CONTEXT_LOCAL_SIZE + axis], e->id_type, "");
        items.first_id[axis] = LLVMBuildAdd(u->builder, groups->first_id[axis],
                                            LLVMBuildMul(u->builder, loops[i].index, items.end[axis], ""), "");
    }
    run_group(e, &items);
    for (uint32_t i = 0; i < 3; i++)
        end_loop(u, &loops[i]);
}

static LLVMValueRef count_items(const entry *e, const item_box *box)
{
    LLVMBuilderRef builder = e->u->builder;
    LLVMValueRef items = integer(e->u->i64, 1);
    for (uint32_t axis = 0; axis < 3; axis++) {
        LLVMValueRef extent = LLVMBuildSub(builder, box->end[axis], box->begin[axis], "");
        items = LLVMBuildMul(builder, items, LLVMBuildZExtOrBitCast(builder, extent, e->u->i64, ""), "");
        if (e->k->uses_group)
            items = LLVMBuildMul(builder, items,
                                 LLVMBuildZExt(builder, e->arguments[CONTEXT_LOCAL_SIZE + axis], e->u->i64, ""), "");
    }
    return items;
}

static LLVMValueRef export(LLVMValueRef global)
{
    LLVMSetLinkage(global, LLVMExternalLinkage);
    LLVMSetVisibility(global, LLVMProtectedVisibility);
    return global;
}

/* Any loop has a branch to a block that is not later. */
static bool is_steady(const entry *e)
{
    pointer_map seen = {};
    FOR_EACH_BLOCK (block, e->k->regions.items[0]) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        map_put(&e->u->memory, &seen, block, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
            if (map_get(&seen, LLVMGetSuccessor(last, i)))
                return false;
    }
    FOR_EACH_INSTRUCTION (instruction, e->k->regions.items[0])
        if (defined_callee_of(instruction))
            return false;
    return !e->k->has_barriers;
}

static void export_layout(const entry *e, const char *symbol)
{
    const kernel *k = e->k;
    const region_plan *first = &e->p->regions[0];
    krt_cpu_layout layout = {
        .abi_version = KRT_CPU_ABI_VERSION,
        .counts_groups = k->uses_group,
        .lanes = e->p->lanes,
        .axes = {e->p->axes[0], e->p->axes[1], e->p->axes[2]},
        .step = {1, 1, 1},
        .steady = is_steady(e),
        .copied_array =
            (uint8_t)(k->totals.count ? ((const total *)k->totals.items[0])->parameter - CONTEXT_COUNT + 1 : 0),
        .scratch_fixed_bytes = item_memory_offset(k) + (k->has_barriers ? 0 : k->item_bytes * tile_slots(e)),
        .scratch_item_bytes = k->has_barriers ? k->item_bytes : 0,
    };
    if (!k->uses_group) {
        layout.step[layout.axes[0]] = first->size.lanes * first->size.parts;
        layout.step[layout.axes[1]] = first->size.rows;
        layout.band = (uint16_t)first->band;
    }
    LLVMValueRef bytes = LLVMConstStringInContext2(e->u->context, (const char *)&layout, sizeof layout, true);
    LLVMValueRef global = export(LLVMAddGlobal(e->u->module, LLVMTypeOf(bytes), symbol));
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, alignof(krt_cpu_layout));
}

/* The user's program may have a function or constant of the same name. */
static void free_name(const unit *u, const char *symbol)
{
    LLVMValueRef owner = LLVMGetNamedFunction(u->module, symbol);
    owner = owner ? owner : LLVMGetNamedGlobal(u->module, symbol);
    if (owner)
        LLVMSetValueName2(owner, "", 0);
}

void build_entry(unit *u, const kernel *k, const plan *p)
{
    const char *entry_symbol = u->is_rival ? KRT_CPU_RIVAL_ENTRY_SYMBOL : KRT_CPU_ENTRY_SYMBOL;
    const char *layout_symbol = u->is_rival ? KRT_CPU_RIVAL_LAYOUT_SYMBOL : KRT_CPU_LAYOUT_SYMBOL;
    free_name(u, entry_symbol);
    free_name(u, layout_symbol);
    LLVMTypeRef parameters[] = {u->pointer, u->pointer, u->pointer, u->pointer};
    LLVMTypeRef type = LLVMFunctionType(u->nothing, parameters, ENTRY_PARAMETER_COUNT, false);
    entry e = {u, k, p, export(new_function(u, entry_symbol, type)), .region = k->regions.items[0]};
    e.arguments = ARENA_NEW(&u->memory, LLVMValueRef, LLVMCountParams(e.region));
    e.id_type = LLVMTypeOf(LLVMGetParam(e.region, CONTEXT_GLOBAL_ID));
    position_at_start(u, e.function);
    unpack_launch(&e);

    item_box box;
    for (uint32_t axis = 0; axis < 3; axis++) {
        box.begin[axis] = read_word(&e, ENTRY_BOX, WORD(krt_cpu_box, begin) + axis, e.id_type);
        box.end[axis] = read_word(&e, ENTRY_BOX, WORD(krt_cpu_box, end) + axis, e.id_type);
        box.first_id[axis] = e.arguments[CONTEXT_GLOBAL_OFFSET + axis];
    }
    begin_totals(u, k, e.arguments, count_items(&e, &box));
    if (k->uses_group)
        run_groups(&e, &box);
    else
        run_group(&e, &box);
    end_totals(u, k, e.arguments);
    if (u->streams)
        LLVMBuildFence(u->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    LLVMBuildRetVoid(u->builder);
    export_layout(&e, layout_symbol);
    FOR_EACH_FUNCTION (function, u->module)
        if (name_starts_with(function, IN_TURN_PREFIX))
            to_be_inlined(u, function);
}
