/* launch.c: picks a kernel's variant, cuts the range into tiles, and has the pool run them. */
#include "cpu.h"
#include "float_mode.h"

#include <stdckdint.h>
#include <string.h>

#define CHOSEN_GROUP_ITEMS 256u
/* Inner axes stay whole, which makes for long rows, while the outer ones give this many tiles for each thread. */
#define ENOUGH_TILES_PER_THREAD 16u
#define MAX_TILES ((uint64_t)1 << 24)
/* In a smaller launch, a small argument is more likely the size of a test than a count that will last. */
#define MIN_ITEMS_FOR_COUNTS 64u
/* A page keeps one thread's prefetching out of the next thread's scratch area. */
#define SCRATCH_SPACING 4096u
/* A few times what it takes to add a copy to its array, if every element has changed. */
#define CLAIM_NS_PER_COPIED_BYTE 8.0F
#define CONTESTED_ITEMS_PER_COPIED_BYTE 4u
/* With fewer, work-items that run in turn are better shared out one by one. */
#define CONTESTED_TILES_PER_THREAD 4u

typedef struct tiled_axis {
    uint32_t axis;
    uint32_t tiles;
    uint32_t inner_tiles; /* In each of its own, over the axes further in. */
    uint64_t tile_size;
} tiled_axis;

/* Tiles are numbered with the innermost axis running fastest. */
typedef struct job {
    cpu_variant *variant;
    contest_work contested; /* Its multiple is 0 unless the caller holds the variant's contest. */
    char *callers_stack;
    char *scratch;
    size_t scratch_stride;
    uint64_t extent[3];
    tiled_axis axes[3]; /* From the innermost. */
    krt_cpu_launch launch;
    krt_cpu_argument arguments[KRT_MAX_PARAMS];
} job;

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a - 1) / b + 1;
}

/* Tiles as tall as a band keep its reuse of the cache, however few of them a thread claims at a time. */
static bool has_enough_bands(const job *run, const krt_cpu_layout *layout, uint32_t outer_tiles)
{
    if (layout->band <= layout->step[layout->axes[1]])
        return false;
    const uint64_t bands = run->extent[layout->axes[1]] / layout->band;
    const uint64_t columns = divide_up(run->extent[layout->axes[0]], layout->step[layout->axes[0]]);
    return outer_tiles * bands * columns >= ENOUGH_TILES_PER_THREAD * cpu.threads / 2;
}

/* Returns the number of tiles. */
static uint32_t cut_into_tiles(job *run, const krt_cpu_layout *layout)
{
    uint32_t count = 1;
    memcpy(run->extent, layout->counts_groups ? run->launch.groups : run->launch.global, sizeof run->extent);
    for (int level = 2; level >= 0; level--) {
        const uint32_t axis = layout->axes[level];
        const uint64_t extent = run->extent[axis], step = layout->step[axis];
        uint64_t size = extent, tiles = 1;
        if (extent > (level ? step : 1) && count < ENOUGH_TILES_PER_THREAD * cpu.threads) {
            /* With too few whole tiles to go round, single vectors do. */
            size = level == 0 && extent * count < step * cpu.threads && layout->lanes < step ? layout->lanes : step;
            if (level == 1 && has_enough_bands(run, layout, count))
                size = layout->band;
            while ((tiles = divide_up(extent, size)) > MAX_TILES / count)
                size *= 2;
        }
        run->axes[level] = (tiled_axis){axis, (uint32_t)tiles, 1, size};
        count *= (uint32_t)tiles;
    }
    run->axes[1].inner_tiles = run->axes[0].tiles;
    run->axes[2].inner_tiles = run->axes[0].tiles * run->axes[1].tiles;
    return count;
}

/* The largest box that starts at tile `begin` and stops by `end`. Returns the number of tiles in it. */
static uint32_t next_box(const job *run, uint32_t begin, uint32_t end, krt_cpu_box *box)
{
    uint32_t rest = begin, taken = 0;
    for (int level = 2; level >= 0; level--) {
        const tiled_axis *cut = &run->axes[level];
        uint32_t first = 0, count = cut->tiles;
        if (!taken && cut->tiles > 1) {
            first = rest / cut->inner_tiles;
            rest %= cut->inner_tiles;
            count = 1;
            if (!rest && end - begin >= cut->inner_tiles) {
                count = (end - begin) / cut->inner_tiles;
                count = count < cut->tiles - first ? count : cut->tiles - first;
                taken = count * cut->inner_tiles;
            }
        }
        box->begin[cut->axis] = first * cut->tile_size;
        box->end[cut->axis] = first + count == cut->tiles ? run->extent[cut->axis] : (first + count) * cut->tile_size;
    }
    return taken ? taken : 1;
}

static void run_form(const job *run, uint32_t form, uint32_t begin, uint32_t end, uint32_t worker)
{
    krt_cpu_entry *entry = run->variant->forms[form].entry;
    char *scratch = run->scratch_stride ? run->scratch + worker * run->scratch_stride : NULL;
    for (krt_cpu_box box; begin < end;) {
        begin += next_box(run, begin, end, &box);
        if (worker)
            entry(&run->launch, run->arguments, scratch, &box);
        else
            cpu_call_on_stack(&run->launch, run->arguments, scratch, &box, entry, run->callers_stack);
    }
}

static void run_contested(const job *run, uint32_t begin, uint32_t end)
{
    contest *between = &run->variant->contest;
    for (contest_work work = run->contested; (work.tasks = end - begin) > 0;) {
        const contest_turn turn = contest_next(between, &work);
        const uint64_t start = turn.timed ? krt_now_ns() : 0;
        run_form(run, turn.form, begin, begin + turn.tasks, 0);
        contest_record(between, &work, turn, turn.timed ? (double)(krt_now_ns() - start) : 0);
        begin += turn.tasks;
    }
}

static uint32_t leader_of(const cpu_variant *variant)
{
    return atomic_load_explicit(&variant->contest.leader, memory_order_relaxed);
}

static void run_tiles(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const job *run = context;
    if (worker == 0 && run->contested.multiple)
        run_contested(run, begin, end);
    else
        run_form(run, leader_of(run->variant), begin, end, worker);
}

static void run_tiles_without_denormals(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    float_mode_set(FLOAT_MODE_NO_DENORMALS);
    run_tiles(context, begin, end, worker);
    float_mode_set(FLOAT_MODE_DEFAULT);
}

static uint64_t count_items(const uint64_t size[3])
{
    uint64_t items;
    return ckd_mul(&items, size[0], size[1]) || ckd_mul(&items, items, size[2]) ? UINT64_MAX : items;
}

void cpu_describe_range(const cpu_kernel *kernel, const krt_range *range, krt_cpu_launch *launch)
{
    static const size_t max_local[3] = {CPU_MAX_GROUP_ITEMS, CPU_MAX_GROUP_ITEMS, CPU_MAX_GROUP_ITEMS};
    size_t local[3] = {range->local[0], range->local[1], range->local[2]};
    launch->dimensions = range->dimensions;
    for (int axis = 0; axis < 3; axis++) {
        launch->global[axis] = range->global[axis];
        launch->offset[axis] = range->offset[axis];
    }
    if (!local[0] && kernel->uses_group) {
        /* Small ranges get smaller groups, so that each thread has one. */
        size_t items = CHOSEN_GROUP_ITEMS;
        while (items > CPU_GROUP_MULTIPLE && items * cpu.threads > count_items(launch->global))
            items /= 2;
        cpu.host->choose_local(range->global, max_local, items, CPU_GROUP_MULTIPLE, local);
    }
    for (int axis = 0; axis < 3; axis++) {
        launch->local[axis] = local[axis] ? local[axis] : 1;
        launch->groups[axis] = local[axis] > 1 ? range->global[axis] / local[axis] : range->global[axis];
    }
}

static void note_counts(const cpu_kernel *kernel, const krt_launch *launch, krt_cpu_variant *variant)
{
    for (uint32_t left = kernel->counts; left; left &= left - 1) {
        const int parameter = __builtin_ctz(left);
        uint64_t value = 0;
        memcpy(&value, launch->bindings[parameter].value, launch->bindings[parameter].bytes);
        variant->counts[parameter] = value <= KRT_CPU_MAX_COUNT ? (uint8_t)value : 0;
    }
}

static krt_cpu_variant best_variant(const cpu_kernel *kernel, const krt_launch *launch, const krt_cpu_launch *range)
{
    krt_cpu_variant variant = {.lanes = cpu.target.lanes};
    bool compact = true;
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < launch->memory_count; i++) {
        compact &= launch->memories[i].bytes <= KRT_CPU_COMPACT_LIMIT;
        total_bytes += launch->memories[i].bytes;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        compact &= range->global[axis] <= KRT_CPU_COMPACT_LIMIT &&
                   range->offset[axis] <= KRT_CPU_COMPACT_LIMIT - range->global[axis];
        variant.long_axes |= (uint32_t)(range->global[axis] >= KRT_CPU_LONG_AXIS) << axis;
        if (!kernel->uses_group && range->global[axis] >= KRT_CPU_LONG_AXIS)
            variant.narrow_axes |= (uint32_t)(range->global[axis] < KRT_CPU_WIDE_AXIS) << axis;
        variant.local[axis] = kernel->uses_group ? (uint32_t)range->local[axis] : 0;
    }
    variant.facts = (launch->aliased ? 0 : KRT_CPU_DISJOINT) | (compact ? KRT_CPU_COMPACT : 0) |
                    (total_bytes > cpu.machine.cache_bytes ? KRT_CPU_EXCEEDS_CACHE : 0) |
                    (variant.long_axes ? 0 : KRT_CPU_FEW_ITEMS);
    variant.long_axes = variant.long_axes ? variant.long_axes : 1;
    if (kernel->counts && count_items(range->global) >= MIN_ITEMS_FOR_COUNTS)
        note_counts(kernel, launch, &variant);
    return variant;
}

/* Returns the scratch memory that one thread needs. */
static uint64_t bind_arguments(job *run, const krt_launch *launch)
{
    uint64_t scratch_bytes = 0;
    for (const cpu_form *form = run->variant->forms; form < run->variant->forms + 2; form++) {
        const uint64_t own = krt_cpu_scratch_bytes(&form->layout, count_items(run->launch.local));
        scratch_bytes = own > scratch_bytes ? own : scratch_bytes;
    }
    for (size_t i = 0; i < launch->binding_count; i++) {
        const krt_binding *binding = &launch->bindings[i];
        if (binding->kind == KRT_BIND_MEMORY) {
            const krt_memory *memory = &launch->memories[binding->memory];
            const cpu_buffer *buffer = memory->buffer;
            run->arguments[i].address = buffer ? buffer->data + memory->offset : memory->host;
            run->arguments[i].bytes = memory->bytes;
        } else if (binding->kind == KRT_BIND_VALUE) {
            run->arguments[i].address = binding->value;
        } else {
            run->arguments[i].local_offset = cpu_round_up(scratch_bytes, KRT_CPU_SCRATCH_ALIGNMENT);
            scratch_bytes = run->arguments[i].local_offset + binding->bytes;
        }
    }
    return scratch_bytes ? cpu_round_up(scratch_bytes + KRT_CPU_SCRATCH_MARGIN, SCRATCH_SPACING) : 0;
}

static uint64_t copied_bytes(const job *run, const krt_cpu_layout *layout)
{
    const uint64_t bytes = layout->copied_array ? run->arguments[layout->copied_array - 1].bytes : 0;
    return bytes <= KRT_CPU_MAX_COPY_BYTES ? bytes : 0;
}

/* Cuts the range to suit both forms, and takes the contest. Returns the number of tiles, or 0 if it can do neither. */
static uint32_t cut_for_contest(job *run)
{
    const cpu_form *forms = run->variant->forms;
    if (!forms[1].entry)
        return 0;
    const uint32_t vectorized = forms[1].layout.lanes > 1;
    const uint32_t tiles = cut_into_tiles(run, &forms[vectorized].layout);
    if (leader_of(run->variant) != vectorized && tiles < CONTESTED_TILES_PER_THREAD * cpu.threads)
        return 0;
    if (!atomic_exchange_explicit(&run->variant->contest.taken, true, memory_order_acquire)) {
        const uint64_t items_per_tile = divide_up(count_items(run->launch.global), tiles);
        const uint64_t multiple =
            CONTESTED_ITEMS_PER_COPIED_BYTE * copied_bytes(run, &forms[0].layout) / items_per_tile;
        run->contested = (contest_work){.multiple = (uint32_t)multiple + 1, .items_per_task = (double)items_per_tile};
    }
    return tiles;
}

static void run_range(job *run, const cpu_kernel *kernel)
{
    cpu_variant *variant = run->variant;
    const uint32_t leader = leader_of(variant);
    const krt_cpu_layout *layout = &variant->forms[leader].layout;
    run->contested.multiple = 0;
    const uint32_t tiles = cut_for_contest(run);
    const pool_job work = {kernel->program->flushes_denormals ? run_tiles_without_denormals : run_tiles,
                           run,
                           tiles ? tiles : cut_into_tiles(run, layout),
                           count_items(run->launch.global),
                           &variant->cost,
                           CLAIM_NS_PER_COPIED_BYTE * (float)copied_bytes(run, layout)};
    if (layout->steady)
        pool_run_steady(&work);
    else
        pool_run(&work);
    if (!run->contested.multiple)
        return;
    const uint32_t winner = leader_of(variant);
    atomic_store_explicit(&variant->contest.taken, false, memory_order_release);
    if (winner != leader)
        cpu.host->log(KRT_LOG_DEBUG, "cpu: kernel '%s' has proved faster %s, and now runs so", kernel->name,
                      variant->forms[winner].layout.lanes > 1 ? "vectorized" : "one work-item at a time");
}

krt_status cpu_launch(void *device, void *kernel, const krt_launch *launch, krt_completion *done)
{
    (void)device;
    job run;
    const cpu_workspace *workspace;
    cpu_describe_range(kernel, &launch->range, &run.launch);
    krt_status status =
        cpu_find_variant(kernel, best_variant(kernel, launch, &run.launch), &run.variant, &done->timings.build);
    if (status != KRT_OK)
        return status;
    /* The caller provides for every thread, so nothing can fail once the kernel has started. */
    run.scratch_stride = bind_arguments(&run, launch);
    const size_t margin = run.scratch_stride ? KRT_CPU_SCRATCH_MARGIN : 0;
    status = cpu_find_workspace(run.scratch_stride * cpu.threads + margin, &workspace);
    if (status != KRT_OK)
        return status;
    run.callers_stack = workspace->stack_top;
    run.scratch = margin ? workspace->scratch + margin : NULL;

    const uint64_t start = done->timed ? krt_now_ns() : 0;
    run_range(&run, kernel);
    if (done->timed)
        done->timings.run = krt_now_ns() - start;
    return KRT_OK;
}

krt_status cpu_prepare(void *device, void *kernel, const krt_launch *launch)
{
    (void)device;
    krt_cpu_launch range;
    cpu_variant *variant;
    uint64_t build_ns;
    cpu_describe_range(kernel, &launch->range, &range);
    return cpu_find_variant(kernel, best_variant(kernel, launch, &range), &variant, &build_ns);
}
