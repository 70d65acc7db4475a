/*
 * totals.c: arrays that the kernel only adds to, as a histogram does.
 *
 * Nothing can see the order of such updates. So a box gathers them in a copy of its own, with no lock and no cache line
 * shared with other threads, and adds the copy to the array when it ends. The same goes for min, max, and, or and xor.
 */
#include "totals.h"

#include "addresses.h"

#define MAX_TOTALS 8u
/* Clearing and scanning this many bytes takes about as long as one locked update. */
#define COPY_BYTES_PER_UPDATE 32
#define UPDATES_PER_LOOP 16u

/* Returns false if the address is used for anything but updates of one kind. */
static bool collect_updates(unit *u, LLVMValueRef address, pointer_list *updates)
{
    FOR_EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (opcode_of(user) == LLVMGetElementPtr) {
            if (!collect_updates(u, user, updates))
                return false;
            continue;
        }
        if (!find_reduction(user) || LLVMGetFirstUse(user))
            return false;
        list_push(&u->memory, updates, user);
        LLVMValueRef first = updates->items[0];
        if (find_reduction(user)->combine != find_reduction(first)->combine || LLVMTypeOf(user) != LLVMTypeOf(first))
            return false;
    }
    return true;
}

void find_totals(unit *u, kernel *k)
{
    if (!(u->variant.facts & KRT_CPU_DISJOINT))
        return;
    for (uint32_t i = CONTEXT_COUNT; i < LLVMCountParams(k->function) && k->totals.count < MAX_TOTALS; i++) {
        LLVMValueRef array = LLVMGetParam(k->function, i);
        pointer_list updates = {};
        if (!has_kind(LLVMTypeOf(array), LLVMPointerTypeKind) || space_of(array) != SPACE_GLOBAL ||
            !collect_updates(u, array, &updates) || !updates.count)
            continue;
        total *found = ARENA_NEW(&u->memory, total, 1);
        *found = (total){.parameter = i, .how = find_reduction(updates.items[0]), .type = LLVMTypeOf(updates.items[0])};
        const flow *f = analyze_flow(u, k->function);
        for (uint32_t n = 0; n < updates.count; n++)
            found->updates_per_item += loop_around(f, updates.items[n]) == NO_NODE ? 1 : UPDATES_PER_LOOP;
        list_push(&u->memory, &k->totals, found);
        u->total_parameters =
            u->total_parameters ? u->total_parameters : ARENA_NEW(&u->memory, bool, LLVMCountParams(k->function));
        u->total_parameters[i] = true;
    }
}

bool updates_total(unit *u, const shapes *s, LLVMValueRef atomic)
{
    LLVMValueRef array = u->total_parameters ? array_argument_of(u, s, address_of(atomic)) : NULL;
    return array && u->total_parameters[value_index(s->flow, array)];
}

/* The copy is neutral up to the end of its last line, so nothing past the array is ever updated. */
static counted_loop for_each_line(unit *u, const total *t, const LLVMValueRef *arguments)
{
    LLVMValueRef bytes = build_argument_bytes(u, arguments[CONTEXT_ARGUMENTS], t->parameter);
    return begin_loop(u, integer(u->i64, 0), bytes, LINE_BYTES);
}

static LLVMValueRef neutral_line(const unit *u, const total *t)
{
    return neutral_element(t->how, LLVMVectorType(t->type, LINE_BYTES / (uint32_t)size_of(u, t->type)));
}

void begin_totals(unit *u, const kernel *k, LLVMValueRef *arguments, LLVMValueRef items)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef most = integer(u->i64, KRT_CPU_MAX_COPY_BYTES);
    items = build_binary_intrinsic(u, "llvm.umin", items, most);
    LLVMValueRef worthwhile = integer(u->i1, k->totals.count > 0);
    for (uint32_t i = 0; i < k->totals.count; i++) {
        const total *t = k->totals.items[i];
        LLVMValueRef bytes = build_argument_bytes(u, arguments[CONTEXT_ARGUMENTS], t->parameter);
        LLVMValueRef repaid =
            LLVMBuildMul(b, items, integer(u->i64, (int64_t)t->updates_per_item * COPY_BYTES_PER_UPDATE), "");
        LLVMValueRef limit = build_binary_intrinsic(u, "llvm.umin", repaid, most);
        LLVMValueRef last = LLVMBuildSub(b, bytes, integer(u->i64, 1), "");
        worthwhile = LLVMBuildAnd(b, worthwhile, LLVMBuildICmp(b, LLVMIntULT, last, limit, ""), "");
    }
    arguments[CONTEXT_OWN_TOTALS] = LLVMBuildZExt(b, worthwhile, u->i32, "");
    for (uint32_t i = 0; i < k->totals.count; i++) {
        total *t = k->totals.items[i];
        t->shared = arguments[t->parameter];
        t->copy = new_variable(u, LLVMArrayType2(u->i8, KRT_CPU_MAX_COPY_BYTES));
        LLVMSetAlignment(t->copy, KRT_CPU_SCRATCH_ALIGNMENT);
        conditional own = begin_if(u, worthwhile, false);
        const counted_loop line = for_each_line(u, t, arguments);
        build_store(u, neutral_line(u, t), build_byte_offset(u, t->copy, line.index), 1);
        end_loop(u, &line);
        end_if(u, &own);
        arguments[t->parameter] = LLVMBuildSelect(
            b, worthwhile, LLVMBuildAddrSpaceCast(b, t->copy, LLVMTypeOf(t->shared), ""), t->shared, "");
    }
}

static void add_line(unit *u, const total *t, LLVMValueRef start)
{
    LLVMBuilderRef b = u->builder;
    const counted_loop element =
        begin_loop(u, start, LLVMBuildAdd(b, start, integer(u->i64, LINE_BYTES), ""), (int64_t)size_of(u, t->type));
    LLVMValueRef gathered = build_load(u, t->type, build_byte_offset(u, t->copy, element.index), 1);
    conditional changed =
        begin_if(u, LLVMBuildICmp(b, LLVMIntNE, gathered, neutral_element(t->how, t->type), ""), false);
    LLVMBuildAtomicRMW(b, t->how->combine, build_byte_offset(u, t->shared, element.index), gathered,
                       LLVMAtomicOrderingMonotonic, false);
    end_if(u, &changed);
    end_loop(u, &element);
}

void end_totals(unit *u, const kernel *k, const LLVMValueRef *arguments)
{
    LLVMBuilderRef b = u->builder;
    for (uint32_t i = 0; i < k->totals.count; i++) {
        const total *t = k->totals.items[i];
        conditional own = begin_if(u, LLVMBuildIsNotNull(b, arguments[CONTEXT_OWN_TOTALS], ""), false);
        const counted_loop line = for_each_line(u, t, arguments);
        LLVMValueRef neutral = neutral_line(u, t);
        LLVMValueRef gathered = build_load(u, LLVMTypeOf(neutral), build_byte_offset(u, t->copy, line.index), 1);
        LLVMValueRef changes = LLVMBuildICmp(b, LLVMIntNE, gathered, neutral, "");
        conditional changed = begin_if(
            u, build_intrinsic(u, "llvm.vector.reduce.or", (LLVMTypeRef[]){LLVMTypeOf(changes), NULL}, &changes, 1),
            false);
        add_line(u, t, line.index);
        end_if(u, &changed);
        end_loop(u, &line);
        end_if(u, &own);
    }
}
