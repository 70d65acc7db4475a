/* codegen.c: the order of the passes. With KRT_CPU_DUMP set, the module is checked and printed after each. */
#include "effort.h"
#include "plan.h"
#include "scalar_form.h"
#include "totals.h"

#include <llvm-c/Analysis.h>
#include <stdio.h>
#include <stdlib.h>

/* LLVM's thresholds, in instructions: for a loop that asks to be unrolled, and for an if-else to become selects. */
#define REQUESTED_UNROLLING "pragma-unroll-threshold"
#define MAX_UNROLLED_BY_PRAGMA 16384u
#define MAX_UNROLLED_FOR_ARRAYS 1600u
#define FLATTENING "two-entry-phi-node-folding-threshold"
#define MAX_FLATTENED 4u
#define MAX_FLATTENED_FOR_LANES 6u

/* Before vectorizing, this would move the sums of an unrolled loop past all of its loads. */
#define SINKING "instcombine-code-sinking"

#define HOIST "loop-mssa(loop-rotate,licm<allowspeculation>)"
#define PROMOTE "function(sroa<modify-cfg>,early-cse,simplifycfg)"
#define UNROLL                                                                                                         \
    HOIST ",loop-unroll<O3;no-partial;no-runtime;no-peeling;upperbound>,sroa<modify-cfg>,early-cse<memssa>"            \
          "," COMBINE
#define INLINE_AND_SIMPLIFY                                                                                            \
    "always-inline,globaldce,deadargelim,cgscc(function-attrs),function(sroa<modify-cfg>,early-cse<memssa>," COMBINE   \
    ",lower-constant-intrinsics,simplifycfg)"
/* Sinking common stores would make them scatters. */
#define TIDY_LOOPS "function(" UNROLL ",simplifycfg<hoist-common-insts>)"
#define SCALARIZE "function(scalarizer,early-cse)"
#define TIDY_SCALARS "function(" COMBINE ",adce)"
#define CANONICAL_FLOW "always-inline,function(simplifycfg," FLOW_PASSES ")"
#define TIDY_REGIONS                                                                                                   \
    "function(sroa<preserve-cfg>,early-cse<memssa>,instsimplify,adce,simplifycfg,loop-mssa(licm<allowspeculation>)"    \
    "," FLOW_PASSES ")"
#define TIDY_VECTORS "globaldce,function(mem2reg,adce,early-cse,adce),always-inline"
#define POLISH                                                                                                         \
    "globaldce,function(sroa<modify-cfg>,early-cse," COMBINE                                                           \
    ",simplifycfg,loop-mssa(licm<allowspeculation>),early-cse,sink,adce)"

/* Where work-items run in turn, each one's own loops are what is left to vectorize. */
#define SPEED_UP_LOOPS                                                                                                 \
    "function(" HOIST ",loop(loop-idiom,indvars,loop-deletion),gvn,dse,loop-vectorize,loop-load-elim," COMBINE         \
    ",simplifycfg,loop-unroll<O2>," COMBINE ")"

static void verify(unit *u, const char *stage)
{
    char *problem = NULL;
    if (!u->failed && LLVMVerifyModule(u->module, LLVMReturnStatusAction, &problem))
        fail(u, "KRT's compiler made invalid code in %s, which is a bug in KRT; KRT_CPU_LANES=1 may avoid it: %s",
             stage, problem);
    LLVMDisposeMessage(problem);
}

static void after(unit *u, const char *stage)
{
    const char *dump = getenv("KRT_CPU_DUMP");
    if (!dump || !*dump)
        return;
    (void)fprintf(stderr, "; ---- after %s\n", stage);
    LLVMDumpModule(u->module);
    verify(u, stage);
}

#define OWN(pass) (u->failed ? (void)0 : (pass(u, k), after(u, #pass)))
#define LLVM(pipeline) (run_passes(u, pipeline), after(u, #pipeline))

static void describe(unit *u, const kernel *k, const plan *p, const char *obstacle)
{
    if (p->lanes == 1) {
        (void)snprintf(u->message, CODEGEN_MESSAGE_BYTES, "not vectorized: %s", obstacle);
        return;
    }
    int length = snprintf(u->message, CODEGEN_MESSAGE_BYTES,
                          "vectorized: %u lanes along axis %u; vectors x rows per tile:", p->lanes, p->axes[0]);
    for (uint32_t r = 0; r < k->regions.count && length < CODEGEN_MESSAGE_BYTES; r++)
        length += snprintf(u->message + length, (size_t)(CODEGEN_MESSAGE_BYTES - length), " %ux%u",
                           p->regions[r].size.parts, p->regions[r].size.rows);
}

static bool has_private_arrays(const kernel *k)
{
    return LLVMIsAAllocaInst(first_instruction(k->function));
}

static void normalize(unit *u, kernel *k)
{
    set_threshold(SINKING, false);
    OWN(retarget);
    OWN(narrow_vector_stores);
    OWN(answer_target_queries);
    OWN(pass_context);
    LLVM(PROMOTE);
    OWN(guard_divisions);
    OWN(settle_conversions);
    OWN(choose_inlining);
    LLVM(INLINE_AND_SIMPLIFY);
    OWN(pair_sines);
    OWN(fill_in_counts);
    if (!can_afford_loop_passes(u))
        return;
    if (!k->has_barriers && !has_private_arrays(k)) {
        LLVM("function(" FLOW_PASSES ")");
        OWN(keep_outer_loops);
    }
    set_threshold(REQUESTED_UNROLLING, MAX_UNROLLED_BY_PRAGMA);
    LLVM(TIDY_LOOPS);
    /* Unrolling a loop can fix the length of those inside it. With barriers, that makes too many regions. */
    if (k->has_barriers || !has_private_arrays(k))
        return;
    LLVM("function(" FLOW_PASSES ")");
    OWN(unroll_array_loops);
    set_threshold(REQUESTED_UNROLLING, MAX_UNROLLED_FOR_ARRAYS);
    LLVM(TIDY_LOOPS);
}

static void prepare_for_lanes(unit *u, kernel *k)
{
    OWN(expand_block_copies);
    LLVM(SCALARIZE);
    OWN(simplify_divisions);
    OWN(compare_squares);
    LLVM(TIDY_SCALARS);
    /* An index that a few ifs keep inside an image is likely to be affine, which only selects can show. */
    set_threshold(FLATTENING, MAX_FLATTENED_FOR_LANES);
    LLVM(CANONICAL_FLOW);
    set_threshold(FLATTENING, MAX_FLATTENED);
    OWN(rebase_counters);
    OWN(flatten_addresses);
    OWN(merge_stores);
    OWN(forward_stores);
    OWN(combine_accesses);
    OWN(load_words);
    OWN(find_totals);
}

/* `obstacle` is why the work-items are to run in turn, or NULL. Returns whether lanes may turn out slower. */
static bool finish_form(unit *u, kernel *k, const char *obstacle)
{
    if (!obstacle && !k->has_barriers)
        OWN(narrow_integers);
    if (!obstacle)
        OWN(select_elements);
    if (!obstacle || k->has_barriers) {
        OWN(lay_out_private_memory);
        LLVM("function(" FLOW_PASSES ")");
    }
    if (k->has_barriers) {
        OWN(split_barriers);
        LLVM(TIDY_REGIONS);
    } else {
        list_push(&u->memory, &k->regions, k->function);
    }
    if (!obstacle)
        OWN(join_scattered_updates);
    if (u->failed)
        return false;

    const plan p = obstacle ? plan_scalar(u, k) : plan_vectors(u, k);
    const bool doubtful = p.lanes > 1 && is_doubtful(u, p.regions[0].full ? p.regions[0].full : p.regions[0].masked);
    describe(u, k, &p, obstacle);
    build_entry(u, k, &p);
    after(u, "build_entry");
    set_threshold(SINKING, true);
    OWN(unlock_atomics);
    OWN(lower_target_calls);
    verify(u, "vectorizing");
    spare_huge_functions(u);
    LLVM(TIDY_VECTORS);
    LLVM(POLISH);
    if (obstacle && u->variant.lanes != 1 && is_small(u))
        LLVM(SPEED_UP_LOOPS);
    if (!obstacle && !u->wants_short_code)
        OWN(split_offsets);
    OWN(halve_longs);
    OWN(widen_masks);
    return doubtful;
}

static const char *weigh_up_lanes(unit *u, kernel *k)
{
    prepare_for_lanes(u, k);
    const char *drawback = u->failed ? NULL : find_late_drawback(u, k);
    if (!drawback || !can_sift_items(u, k))
        return drawback;
    OWN(sift_items);
    return NULL;
}

/* A drawback then only says which of the two starts in the lead. */
static void finish_both_forms(unit *u, kernel *k, const char *drawback)
{
    scalar_form scalar;
    begin_scalar_form(u, k, &scalar);
    if (drawback)
        prepare_for_lanes(u, k);
    else
        drawback = weigh_up_lanes(u, k);
    u->is_rival = drawback != NULL;
    scalar.u.is_rival = !drawback;
    const bool needed = finish_form(u, k, NULL) || drawback;
    if (needed && !u->failed) {
        find_totals(&scalar.u, &scalar.k);
        finish_form(&scalar.u, &scalar.k, drawback ? drawback : "it is the rival");
    }
    end_scalar_form(u, &scalar, needed);
}

static void lower(unit *u, kernel *k)
{
    normalize(u, k);
    LLVM(CANONICAL_FLOW);
    if (u->variant.lanes != 1)
        OWN(outline_retry_loops);
    if (u->failed)
        return;
    const char *obstacle = u->variant.lanes == 1 ? "one lane was asked for" : find_obstacle(u, k);
    const char *drawback = obstacle ? obstacle : find_early_drawback(u, k);
    if (!obstacle && can_have_two_forms(u, k))
        finish_both_forms(u, k, drawback);
    else
        finish_form(u, k, drawback ? drawback : weigh_up_lanes(u, k));
}

static LLVMMemoryBufferRef emit_object(unit *u)
{
    LLVMMemoryBufferRef object = NULL;
    char *error = NULL;
    limit_backend_effort(u);
    if (!u->failed &&
        LLVMTargetMachineEmitToMemoryBuffer(u->target.machine, u->module, LLVMObjectFile, &error, &object)) {
        fail(u, "LLVM could not generate code: %s", error);
        LLVMDisposeMessage(error);
    }
    return object;
}

LLVMMemoryBufferRef codegen_kernel(LLVMValueRef function, const krt_cpu_variant *variant, const codegen_cpu *cpu,
                                   char message[CODEGEN_MESSAGE_BYTES])
{
    unit u = {.variant = *variant, .message = message};
    kernel_facts facts;
    if (!codegen_inspect(function, &facts, message) || !target_open(cpu, &u.target, message))
        return NULL;
    open_unit(&u, LLVMGetGlobalParent(function));
    u.layout = LLVMCreateTargetDataLayout(u.target.machine);
    LLVMSetTarget(u.module, cpu->triple);
    LLVMSetModuleDataLayout(u.module, u.layout);

    kernel k = {.function = function, .uses_group = facts.uses_group, .private_bytes = facts.private_bytes};
    lower(&u, &k);
    LLVMMemoryBufferRef object = emit_object(&u);

    LLVMDisposeTargetData(u.layout);
    target_close(&u.target);
    close_unit(&u);
    return object;
}
