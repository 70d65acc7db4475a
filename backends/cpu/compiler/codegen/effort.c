#include "effort.h"

#include <llvm-c/Support.h>
#include <stdio.h>

/* At each of these sizes, the step takes up to a second. */
#define MAX_BLOCKS_FOR_LOOP_PASSES 400u
#define MAX_BLOCKS_FOR_GREEDY_ALLOCATOR 1200u
#define MAX_BLOCKS_TO_OPTIMIZE 2500u
#define MAX_INSTRUCTIONS_FOR_STRENGTH_REDUCTION 8000u

static uint32_t largest_function(const unit *u, uint32_t (*size)(LLVMValueRef function))
{
    uint32_t largest = 0;
    FOR_EACH_FUNCTION (function, u->module) {
        const uint32_t own = size(function);
        largest = own > largest ? own : largest;
    }
    return largest;
}

bool can_afford_loop_passes(const unit *u)
{
    return largest_function(u, LLVMCountBasicBlocks) <= MAX_BLOCKS_FOR_LOOP_PASSES;
}

void set_threshold(const char *name, uint32_t value)
{
    char option[64];
    (void)snprintf(option, sizeof option, "-%s=%u", name, value);
    LLVMParseCommandLineOptions(2, (const char *[]){"krt", option}, NULL);
}

void spare_huge_functions(unit *u)
{
    FOR_EACH_FUNCTION (function, u->module) {
        if (LLVMCountBasicBlocks(function) > MAX_BLOCKS_TO_OPTIMIZE) {
            remove_attribute(function, ON_FUNCTION, "alwaysinline");
            add_attribute(u, function, ON_FUNCTION, "noinline", 0);
            add_attribute(u, function, ON_FUNCTION, "optnone", 0);
        }
    }
}

void limit_backend_effort(const unit *u)
{
    const bool many_blocks = largest_function(u, LLVMCountBasicBlocks) > MAX_BLOCKS_FOR_GREEDY_ALLOCATOR;
    const bool long_code = largest_function(u, instruction_count) > MAX_INSTRUCTIONS_FOR_STRENGTH_REDUCTION;
    const char *const options[] = {"krt", "-disable-x86-domain-reassignment", "-cgpp-huge-func=200",
                                   many_blocks ? "-optimize-regalloc=false" : "-optimize-regalloc=true",
                                   long_code ? "-disable-lsr=true" : "-disable-lsr=false"};
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
}
