/* Every kind of parameter, some with names that C++ or the generated code use. */
#include "typed.h"

kernel void add(global const float *in, global float *new, int in_count, float range)
{
    size_t i = get_global_id(0);
    if (i < in_count)
        new[i] = in[i] + range + BONUS;
}

kernel void mixed(constant span *spans, span extra, float3 weights, global float4 *out, local int *shared)
{
    size_t i = get_global_id(0), me = get_local_id(0);
    shared[me] = spans[i].first + extra.first;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = (float4)(weights * extra.step, shared[get_local_size(0) - 1 - me]);
}
