/*
 * shape.c: turns a range into what the driver is given.
 *
 * A local size must divide the global size, so a prime would run in groups of one, at a hundredth of the speed. A
 * kernel that has no use for groups gets a range that is rounded up instead, and a variant whose surplus work-items
 * return at once. That is one launch: a second one for the remainder would double the time of a short range.
 */
#include "backends/opencl/host/program.h"

#include <string.h>

enum {
    USUAL_GROUP_ITEMS = 256,
    /* With many light work-items, the rate at which a GPU starts groups is the limit. */
    LARGE_GROUP_ITEMS = 1 << OCL_PADDING_BITS,
    LARGE_GROUPS_PER_UNIT = 16,
    SMALL_GROUP_ITEMS = 128,      /* A warp for each of a compute unit's four schedulers. */
    HARMLESS_GROUPS_PER_UNIT = 8, /* So few run all at once, however small they are. */
    NVIDIA_GROUP_REGISTERS = 65536,
    OFFSET_BITS = 30, /* NVIDIA's driver keeps global sizes and offsets in an int. */
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t product(const size_t size[3])
{
    return size[0] * size[1] * size[2];
}

static bool ignores_groups(ocl_kernel *kernel)
{
    if (kernel->grouping == OCL_GROUPING_UNKNOWN) {
        const krt_source *source = kernel->program->source;
        /* From OpenCL C 2.0, a program may have variables, which a variant would not share. */
        const bool is_stateless = !strstr(source->options, "-cl-std=") || strstr(source->options, "-cl-std=CL1");
        const bool ignores = source->cacheable && is_stateless && ocl_ignores_groups(source->text, kernel->name);
        kernel->grouping = ignores ? OCL_GROUPING_IGNORED : OCL_GROUPING_MATTERS;
    }
    return kernel->grouping == OCL_GROUPING_IGNORED;
}

static size_t group_items(const ocl_facts *facts, ocl_kernel *kernel, const krt_range *range)
{
    const size_t per_unit = product(range->global) / (facts->info.compute_units + !facts->info.compute_units);
    if (facts->platform->is_nvidia && !kernel->lacks_registers && range->dimensions == 1 &&
        per_unit >= LARGE_GROUP_ITEMS * LARGE_GROUPS_PER_UNIT && ignores_groups(kernel))
        return smaller(LARGE_GROUP_ITEMS, facts->info.max_group_items);
    size_t items = USUAL_GROUP_ITEMS;
    while (items > SMALL_GROUP_ITEMS && items > per_unit)
        items /= 2;
    return smaller(items, kernel->sure_group_items);
}

/* A tile that is one warp wide and as deep as the range allows, so that neighbours share cache lines both ways. */
static void choose_tile(const krt_info *info, const size_t global[3], size_t items, size_t width, size_t local[3])
{
    static const int axes[] = {0, 1, 2, 0};
    local[0] = local[1] = local[2] = 1;
    for (int turn = 0; turn < 4; turn++) {
        const int axis = axes[turn];
        const size_t most = turn == 0 ? smaller(width, info->max_local[0]) : info->max_local[axis];
        while (local[axis] < global[axis] && 2 * local[axis] <= most && 2 * product(local) <= items)
            local[axis] *= 2;
    }
    for (int axis = 0; axis < 3; axis++)
        local[axis] = smaller(local[axis], global[axis]);
}

static void choose_divisors(const krt_info *info, const size_t global[3], size_t items, size_t local[3])
{
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = smaller(smaller(items, info->max_local[axis]), global[axis]);
        while (local[axis] > 1 && global[axis] % local[axis])
            local[axis]--;
        local[axis] += !local[axis];
        items /= local[axis];
    }
}

static bool divides(const size_t local[3], const size_t global[3])
{
    return global[0] % local[0] == 0 && global[1] % local[1] == 0 && global[2] % local[2] == 0;
}

/* Returns whether the range is worth padding, and for that case gives `tile`. */
static bool choose_local(const ocl_facts *facts, ocl_kernel *kernel, const krt_range *range, size_t local[3],
                         size_t tile[3])
{
    const size_t items = group_items(facts, kernel, range);
    choose_tile(&facts->info, range->global, items, kernel->group_multiple, tile);
    memcpy(local, tile, sizeof(size_t[3]));
    if (divides(tile, range->global))
        return false;
    choose_divisors(&facts->info, range->global, items, local);
    const bool nearly_as_good = 8 * product(local) >= 7 * product(tile) && 2 * local[0] >= smaller(tile[0], 32);
    const size_t groups = product(range->global) / product(local);
    return !nearly_as_good && groups > (size_t)facts->info.compute_units * HARMLESS_GROUPS_PER_UNIT &&
           ignores_groups(kernel);
}

/* Fills in the global size and offset, and the recipe of the variant that sees the caller's through them. */
static ocl_recipe encode(const ocl_kernel *kernel, const krt_range *range, bool padded, ocl_shape *shape)
{
    ocl_recipe recipe = {.padded_axes = padded ? range->dimensions : 0};
    const size_t *local = shape->local;
    if (kernel->lacks_registers && product(local) > kernel->sure_group_items)
        recipe.registers = NVIDIA_GROUP_REGISTERS / (product(local) > 512 ? 1024 : 512);
    const unsigned shift = padded ? OCL_PADDING_BITS : 0;
    for (int axis = 0; axis < 3; axis++) {
        const size_t padding = (local[axis] - range->global[axis] % local[axis]) % local[axis];
        const size_t low = range->offset[axis] % ((size_t)1 << (OFFSET_BITS - shift));
        shape->global[axis] = range->global[axis] + padding;
        shape->offset[axis] = (low << shift) + padding;
        recipe.has_offset |= padded && low;
        recipe.base[axis] = range->offset[axis] - low;
        recipe.size[axis] = shape->global[axis] > INT32_MAX ? range->global[axis] : 0;
    }
    return recipe;
}

/* Leaves the handle NULL if the range has to do without. */
static krt_status try_padding(ocl_device *device, ocl_kernel *kernel, const krt_range *range, ocl_shape *shape)
{
    const ocl_recipe recipe = encode(kernel, range, true, shape);
    if (kernel->variants_made >= OCL_MAX_VARIANTS && !ocl_find_variant(kernel, &recipe))
        return KRT_OK;
    const krt_status status = ocl_get_variant(device, kernel, &recipe, &shape->handle);
    if (status != KRT_ERROR_COMPILE && status != KRT_ERROR_NOT_FOUND)
        return status;
    ocl_host->log(KRT_LOG_DEBUG, "kernel %s keeps its exact range: %s", kernel->name, ocl_host->last_error());
    kernel->grouping = OCL_GROUPING_MATTERS;
    shape->handle = NULL;
    return KRT_OK;
}

static krt_status shape_for_gpu(ocl_device *device, ocl_kernel *kernel, const krt_range *range, ocl_shape *shape)
{
    ocl_shape padded = {};
    if (!range->local[0] && choose_local(device->facts, kernel, range, shape->local, padded.local)) {
        const krt_status status = try_padding(device, kernel, range, &padded);
        if (status || padded.handle) {
            *shape = padded;
            return status;
        }
        choose_local(device->facts, kernel, range, shape->local, padded.local);
    }
    const ocl_recipe recipe = encode(kernel, range, false, shape);
    /* Measured: on these, NVIDIA's own choice beats any size that it can be given by about 5%. */
    if (!range->local[0] && shape->local[0] == LARGE_GROUP_ITEMS && range->global[0] % (2 * LARGE_GROUP_ITEMS) == 0)
        memset(shape->local, 0, sizeof shape->local);
    return ocl_get_variant(device, kernel, &recipe, &shape->handle);
}

krt_status ocl_shape_range(ocl_device *device, ocl_kernel *kernel, const krt_range *range, uint64_t *build_ns)
{
    if (kernel->last_shape.handle && kernel->last_range.dimensions == range->dimensions &&
        memcmp(&kernel->last_range, range, offsetof(krt_range, dimensions)) == 0)
        return KRT_OK;
    /* pocl compiles a kernel again for each new shape of range. */
    krt_status status = ocl_check_compiler(device);
    if (status)
        return status;

    ocl_shape shape = {.handle = kernel->handle};
    memcpy(shape.global, range->global, sizeof shape.global);
    memcpy(shape.local, range->local, sizeof shape.local);
    memcpy(shape.offset, range->offset, sizeof shape.offset);
    const size_t variants_before = kernel->variants_made;
    const uint64_t start = krt_now_ns();
    /* A CPU's driver knows its own vector width and threads. */
    if (device->facts->info.kind != KRT_KIND_CPU)
        status = shape_for_gpu(device, kernel, range, &shape);
    if (kernel->variants_made != variants_before)
        *build_ns += krt_now_ns() - start;
    if (!status) {
        kernel->last_range = *range;
        kernel->last_shape = shape;
    }
    return status;
}
