#include "range.h"

#include "errors.h"

#include <stdckdint.h>

enum {
    /* Enough work-items to fill a GPU's compute unit, and few enough to leave each its registers. */
    PREFERRED_GROUP_ITEMS = 256,
    SUGGESTED_SIZES = 6,
};

static const char axis_names[] = "xyz";

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The largest multiple of `step` up to `most` that divides `size`, or 0. */
static size_t largest_divisor(size_t size, size_t most, size_t step)
{
    if (size % step != 0)
        return 0;
    size_t divisor = smaller(most, size) / step * step;
    while (divisor > 0 && size % divisor != 0)
        divisor -= step;
    return divisor;
}

void choose_local(const size_t global[3], const size_t max_local[3], size_t max_items, size_t multiple, size_t local[3])
{
    size_t room = smaller(max_items, PREFERRED_GROUP_ITEMS);
    for (int axis = 0; axis < 3; axis++)
        room /= local[axis] ? local[axis] : 1;
    for (int axis = 0; axis < 3; axis++) {
        if (local[axis])
            continue;
        const size_t most = smaller(room, max_local[axis]);
        size_t size = axis == 0 && multiple > 1 ? largest_divisor(global[axis], most, multiple) : 0;
        if (!size)
            size = largest_divisor(global[axis], most, 1);
        local[axis] = size ? size : 1;
        room /= local[axis];
    }
}

static krt_status settle_axes(krt_range *range)
{
    if (range->dimensions > 3)
        return fail(KRT_ERROR_INVALID_ARGUMENT, "a range cannot have %u dimensions; use krt_range1, 2 or 3",
                    range->dimensions);
    if (range->dimensions == 0)
        range->dimensions = range->global[2] ? 3 : 1 + (range->global[1] != 0);

    size_t items = 1;
    bool too_many = false;
    for (unsigned axis = 0; axis < range->dimensions; axis++) {
        too_many |= ckd_mul(&items, items, range->global[axis]);
        if (range->global[axis] > PTRDIFF_MAX || range->offset[axis] > SIZE_MAX - range->global[axis])
            return fail(
                KRT_ERROR_LIMIT,
                "a global size of %zu at offset %zu on axis %c passes the largest id; check for a negative size",
                range->global[axis], range->offset[axis], axis_names[axis]);
    }
    for (unsigned axis = range->dimensions; axis < 3; axis++) {
        if (range->global[axis] > 1 || range->local[axis] > 1 || range->offset[axis] > 0)
            return fail(KRT_ERROR_INVALID_ARGUMENT,
                        "a %u-dimensional range has a global size, local size or offset on axis %c; use krt_range%u",
                        range->dimensions, axis_names[axis], axis + 1);
        range->global[axis] = 1;
        range->local[axis] = 0;
    }
    if (too_many && !is_empty_range(range))
        return fail(KRT_ERROR_LIMIT, "a range of %zu x %zu x %zu has over 2^64 work-items; use a smaller one",
                    range->global[0], range->global[1], range->global[2]);
    return KRT_OK;
}

static krt_status apply_required_local(const size_t required[3], krt_range *range)
{
    for (int axis = 0; axis < 3; axis++) {
        if (range->local[axis] && range->local[axis] != required[axis])
            return fail(KRT_ERROR_INVALID_ARGUMENT,
                        "the local size is %zu on axis %c, and reqd_work_group_size is %zu x %zu x %zu; "
                        "use that size, or leave it to KRT",
                        range->local[axis], axis_names[axis], required[0], required[1], required[2]);
        if (range->global[axis] % required[axis] != 0)
            return fail(KRT_ERROR_INVALID_ARGUMENT,
                        "reqd_work_group_size is %zu x %zu x %zu, which does not divide the global size %zu on axis %c;"
                        " round that up to a multiple of %zu",
                        required[0], required[1], required[2], range->global[axis], axis_names[axis], required[axis]);
        range->local[axis] = required[axis];
    }
    return KRT_OK;
}

/* Suggests the divisors nearest to the size that was asked for. */
static krt_status refuse_local(size_t global, size_t local, size_t most, int axis)
{
    size_t first = local;
    for (int below = 0; first > 1 && below < SUGGESTED_SIZES / 2;)
        below += global % --first == 0;

    krt_text message = {};
    krt_text_printf(&message, "the local size %zu does not divide the global size %zu on axis %c; use ", local, global,
                    axis_names[axis]);
    int count = 0;
    for (size_t size = first; size <= most && count < SUGGESTED_SIZES; size++)
        if (global % size == 0)
            krt_text_printf(&message, "%s%zu", count++ ? ", " : "", size);
    krt_text_printf(&message, " or 0 to let KRT choose, or round the global size up to %zu",
                    global - global % local + local);
    return fail_with_text(KRT_ERROR_INVALID_ARGUMENT, &message);
}

static size_t group_limit(const krt_device *device, const krt_signature *signature)
{
    const size_t most = device->info.max_group_items;
    return signature && signature->max_group_items ? smaller(signature->max_group_items, most) : most;
}

static krt_status check_local(const krt_device *device, size_t most_items, const krt_range *range)
{
    const size_t *local = range->local;
    const size_t *most = device->info.max_local;
    if (local[0] > most[0] || local[1] > most[1] || local[2] > most[2] || local[0] * local[1] * local[2] > most_items)
        return fail(KRT_ERROR_LIMIT,
                    "a work-group of %zu x %zu x %zu exceeds the limit on " DEVICE_FORMAT
                    " of %zu work-items, and %zu x %zu x %zu by axis; use a smaller local size",
                    local[0], local[1], local[2], LIMIT_NAMES(device, max_group_items), most_items, most[0], most[1],
                    most[2]);
    for (int axis = 0; axis < 3; axis++)
        if (local[axis] > 1 && range->global[axis] % local[axis] != 0)
            return refuse_local(range->global[axis], local[axis], smaller(most[axis], most_items), axis);
    return KRT_OK;
}

void fill_local(const krt_device *device, const krt_signature *signature, krt_range *range)
{
    /* With no kernel to ask, 32 suits the warps and wavefronts of GPUs. */
    choose_local(range->global, device->info.max_local, group_limit(device, signature),
                 signature ? signature->group_multiple : 32, range->local);
}

krt_status settle_range(const krt_device *device, const krt_signature *signature, krt_range *range,
                        bool *is_local_fixed)
{
    krt_status status = settle_axes(range);
    if (status == KRT_OK && signature && signature->required_local[0] && !is_empty_range(range))
        status = apply_required_local(signature->required_local, range);
    *is_local_fixed = signature && signature->required_local[0];
    if (status != KRT_OK)
        return status;
    if (!(range->local[0] | range->local[1] | range->local[2])) {
        /* A backend would choose by its own limits. */
        if (imitated)
            fill_local(device, signature, range);
        return KRT_OK;
    }

    *is_local_fixed = true;
    for (int axis = 0; axis < 3; axis++) {
        if (!range->local[axis] && range->global[axis] <= 1)
            range->local[axis] = 1;
        *is_local_fixed &= range->local[axis] != 0;
    }
    if (!*is_local_fixed)
        fill_local(device, signature, range);
    return check_local(device, group_limit(device, signature), range);
}

krt_status complete_range(const krt_device *device, const krt_signature *signature, krt_range range, krt_range *valid)
{
    bool is_local_fixed = false;
    const krt_status status = settle_range(device, signature, &range, &is_local_fixed);
    if (status != KRT_OK)
        return status;
    for (int axis = 0; axis < 3 && signature; axis++)
        if (!range.local[axis])
            range.local[axis] = signature->required_local[axis];
    fill_local(device, signature, &range);
    *valid = range;
    return KRT_OK;
}

krt_status krt_device_range(krt_device *device, krt_range range, krt_range *valid)
{
    if (!valid)
        return fail_null("valid");
    const krt_status status = device ? KRT_OK : krt_best(NULL, &device);
    return status == KRT_OK ? complete_range(device, NULL, range, valid) : status;
}
