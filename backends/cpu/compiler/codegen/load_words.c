/*
 * load_words.c: load a uchar4 or a short2 as one word, unless its lanes are sure to lie side by side.
 *
 * Such a load has several ways to run. They then meet in one vector, and the components are taken apart where they
 * are widened, instead of being squeezed into bytes and spread out again.
 *
 * Needs: flatten_addresses.
 */
#include "permutes.h"
#include "plan.h"

void load_words(unit *u, kernel *k)
{
    const shapes *s = analyze_usual_tile(u, analyze_flow(u, k->function));
    pointer_list loads = {};
    FOR_EACH_INSTRUCTION (load, k->function)
        if (LLVMIsALoadInst(load) && !LLVMGetVolatile(load) && fills_word(u, LLVMTypeOf(load)) &&
            space_of(address_of(load)) != SPACE_PRIVATE && shape_of(s, address_of(load)).kind != SHAPE_AFFINE)
            list_push(&u->memory, &loads, load);
    for (uint32_t i = 0; i < loads.count; i++) {
        LLVMValueRef load = loads.items[i];
        LLVMPositionBuilderBefore(u->builder, load);
        LLVMValueRef word = build_load(u, u->i32, address_of(load), sizeof(int32_t));
        replace_instruction(load, LLVMBuildBitCast(u->builder, word, LLVMTypeOf(load), ""));
    }
}
