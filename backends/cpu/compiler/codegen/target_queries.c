/* target_queries.c: supply the functions through which the built-ins ask about the CPU and their callers, and reach its
 * instructions. */
#include "passes.h"

#include <string.h>

#define HAS_FMA "__krt_has_fma"
#define HAS_ESTIMATES "__krt_has_estimates"
#define RSQRT_ESTIMATE "__krt_rsqrt_estimate"
#define RECIP_ESTIMATE "__krt_recip_estimate"
#define HAS_PARTNER "__krt_has_partner"
#define ESTIMATE_LANES 16u

bool is_target_query(const char *symbol)
{
    return strcmp(symbol, HAS_FMA) == 0 || strcmp(symbol, HAS_ESTIMATES) == 0 || strcmp(symbol, RSQRT_ESTIMATE) == 0 ||
           strcmp(symbol, RECIP_ESTIMATE) == 0 || strcmp(symbol, HIGH_PRODUCT_SYMBOL) == 0 ||
           strcmp(symbol, HAS_PARTNER) == 0;
}

static void answer(unit *u, const char *symbol, bool truth)
{
    LLVMValueRef query = LLVMGetNamedFunction(u->module, symbol);
    while (query && LLVMGetFirstUse(query)) {
        LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(query));
        replace_instruction(call, integer(LLVMTypeOf(call), truth));
    }
}

static void declare_pure(unit *u, const char *symbol)
{
    LLVMValueRef estimate = LLVMGetNamedFunction(u->module, symbol);
    if (!estimate)
        return;
    remove_attribute(estimate, ON_FUNCTION, "convergent");
    add_attribute(u, estimate, ON_FUNCTION, "memory", 0);
    add_attribute(u, estimate, ON_FUNCTION, "speculatable", 0);
    add_attribute(u, estimate, ON_FUNCTION, "willreturn", 0);
    add_attribute(u, estimate, ON_FUNCTION, "nounwind", 0);
}

/* The instructions stay calls for now, which the vectorizer widens like any operation on elements. */
void answer_target_queries(unit *u, kernel *k)
{
    (void)k;
    answer(u, HAS_FMA, u->target.has_fma);
    answer(u, HAS_ESTIMATES, u->target.has_estimates);
    declare_pure(u, RSQRT_ESTIMATE);
    declare_pure(u, RECIP_ESTIMATE);
    declare_pure(u, HIGH_PRODUCT_SYMBOL);
    declare_pure(u, HAS_PARTNER);
}

static bool has_partner(LLVMValueRef question)
{
    LLVMValueRef angle = LLVMGetOperand(question, 0);
    for (LLVMUseRef use = LLVMIsAConstant(angle) ? NULL : LLVMGetFirstUse(angle); use; use = LLVMGetNextUse(use))
        if (callee_of(LLVMGetUser(use)) == callee_of(question) &&
            LLVMGetOperand(LLVMGetUser(use), 1) != LLVMGetOperand(question, 1))
            return true;
    return false;
}

/* Once the built-ins are inlined, and equal angles are one value. */
void pair_sines(unit *u, kernel *k)
{
    (void)k;
    LLVMValueRef query = LLVMGetNamedFunction(u->module, HAS_PARTNER);
    if (!query)
        return;
    FOR_EACH_USE (use, query)
        LLVMReplaceAllUsesWith(LLVMGetUser(use), integer(u->i1, has_partner(LLVMGetUser(use))));
    answer(u, HAS_PARTNER, false);
    run_passes(u, "function(simplifycfg,early-cse,adce,simplifycfg)");
}

static LLVMValueRef build_exact(unit *u, LLVMValueRef x, bool root)
{
    if (root)
        x = build_intrinsic(u, "llvm.sqrt", (LLVMTypeRef[]){LLVMTypeOf(x), NULL}, &x, 1);
    return LLVMBuildFDiv(u->builder, LLVMConstReal(LLVMTypeOf(x), 1), x, "");
}

/* Every width uses the same instruction, so that all give the same bits. */
static LLVMValueRef build_estimate(unit *u, LLVMValueRef x, bool root)
{
    const bool scalar = !has_kind(LLVMTypeOf(x), LLVMVectorTypeKind);
    if (scalar)
        x = build_splat(u, x, ESTIMATE_LANES);
    const uint32_t lanes = LLVMGetVectorSize(LLVMTypeOf(x));
    const uint32_t count = (lanes + ESTIMATE_LANES - 1) / ESTIMATE_LANES;
    LLVMValueRef *results = ARENA_NEW(&u->memory, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        int32_t picks[ESTIMATE_LANES];
        for (uint32_t lane = 0; lane < ESTIMATE_LANES; lane++)
            picks[lane] = (int32_t)((i * ESTIMATE_LANES + lane) % lanes);
        LLVMValueRef part = build_shuffle(u, x, NULL, picks, ESTIMATE_LANES);
        LLVMValueRef arguments[] = {part, part, integer(LLVMInt16TypeInContext(u->context), -1)};
        results[i] = build_intrinsic(u, root ? "llvm.x86.avx512.rsqrt14.ps.512" : "llvm.x86.avx512.rcp14.ps.512",
                                     (LLVMTypeRef[]){NULL}, arguments, 3);
    }
    LLVMValueRef all = build_concatenation(u, results, count);
    if (scalar)
        return LLVMBuildExtractElement(u->builder, all, integer(u->i64, 0), "");
    return LLVMBuildShuffleVector(u->builder, all, all, lane_steps(u, u->i32, lanes, 0, 1), "");
}

static LLVMValueRef multiply_halves(unit *u, LLVMValueRef x, LLVMValueRef y)
{
    LLVMBuilderRef b = u->builder;
    LLVMValueRef half = integer(LLVMTypeOf(x), 32), low_bits = integer(LLVMTypeOf(x), UINT32_MAX);
    LLVMValueRef x0 = LLVMBuildAnd(b, x, low_bits, ""), x1 = LLVMBuildLShr(b, x, half, "");
    LLVMValueRef y0 = LLVMBuildAnd(b, y, low_bits, ""), y1 = LLVMBuildLShr(b, y, half, "");
    LLVMValueRef middle = LLVMBuildLShr(b, LLVMBuildMul(b, x0, y0, ""), half, "");
    middle = LLVMBuildAdd(b, middle, LLVMBuildMul(b, x1, y0, ""), "");
    LLVMValueRef carry = LLVMBuildAdd(b, LLVMBuildAnd(b, middle, low_bits, ""), LLVMBuildMul(b, x0, y1, ""), "");
    LLVMValueRef high = LLVMBuildAdd(b, LLVMBuildMul(b, x1, y1, ""), LLVMBuildLShr(b, middle, half, ""), "");
    return LLVMBuildAdd(b, high, LLVMBuildLShr(b, carry, half, ""), "");
}

static LLVMValueRef build_high_product(unit *u, LLVMValueRef x, LLVMValueRef y)
{
    if (LLVMTypeOf(x) != u->i64)
        return multiply_halves(u, x, y);
    LLVMBuilderRef b = u->builder;
    LLVMTypeRef twice = LLVMInt128TypeInContext(u->context);
    LLVMValueRef product = LLVMBuildMul(b, LLVMBuildZExt(b, x, twice, ""), LLVMBuildZExt(b, y, twice, ""), "");
    return LLVMBuildTrunc(b, LLVMBuildLShr(b, product, integer(twice, 64), ""), u->i64, "");
}

void lower_target_calls(unit *u, kernel *k)
{
    (void)k;
    FOR_EACH_FUNCTION (function, u->module) {
        const bool root = name_starts_with(function, RSQRT_ESTIMATE),
                   product = name_starts_with(function, HIGH_PRODUCT_SYMBOL);
        while ((root || product || name_starts_with(function, RECIP_ESTIMATE)) && LLVMGetFirstUse(function)) {
            LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(function));
            LLVMValueRef x = LLVMGetOperand(call, 0);
            LLVMPositionBuilderBefore(u->builder, call);
            if (product)
                replace_instruction(call, build_high_product(u, x, LLVMGetOperand(call, 1)));
            else
                replace_instruction(call,
                                    u->target.has_estimates ? build_estimate(u, x, root) : build_exact(u, x, root));
        }
    }
}
