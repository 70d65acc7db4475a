/* machine.c: how many processors this process may use, and what they are. */
#include "cpu.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/quota.h"

#include <errno.h>
#include <hwloc.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNKNOWN_CACHE_BYTES ((uint64_t)8 << 20)

/* What hwloc says of the processors in an affinity mask. */
typedef struct topology {
    uint32_t online;
    uint32_t in_cpuset;
    uint32_t in_mask;
    uint64_t cache_bytes; /* Of the last level, over all of them. */
    char name[sizeof cpu.machine.name];
    char vendor[sizeof cpu.machine.vendor];
} topology;

static void copy_info(hwloc_topology_t tree, const char *key, const char *otherwise, char *to, size_t size)
{
    const char *value = NULL;
    for (hwloc_obj_t part = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PU, 0); part && !value; part = part->parent)
        value = hwloc_obj_get_info_by_name(part, key);
    snprintf(to, size, "%s", value ? value : otherwise);
    for (size_t length = strlen(to); length && to[length - 1] == ' '; length--)
        to[length - 1] = '\0';
}

static void describe(hwloc_topology_t tree, hwloc_bitmap_t mask, topology *found)
{
    found->online = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    found->in_cpuset = (uint32_t)hwloc_bitmap_weight(hwloc_topology_get_allowed_cpuset(tree));
    found->in_mask = (uint32_t)hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PU);
    if (hwloc_topology_restrict(tree, mask, 0) == 0)
        found->in_mask = (uint32_t)hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PU);
    for (hwloc_obj_type_t level = HWLOC_OBJ_L3CACHE; level >= HWLOC_OBJ_L2CACHE && !found->cache_bytes; level--)
        for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(tree, level, cache));)
            found->cache_bytes += cache->attr->cache.size;
    copy_info(tree, "CPUModel", "CPU", found->name, sizeof found->name);
    copy_info(tree, "CPUVendor", "", found->vendor, sizeof found->vendor);
}

static bool ask_hwloc(const cpu_machine *machine, topology *found)
{
    hwloc_topology_t tree;
    if (hwloc_topology_init(&tree) != 0)
        return false;
    const size_t bytes = sizeof machine->cpus;
    const unsigned words = bytes / sizeof(unsigned long);
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    /* Without this flag, hwloc visits each processor by changing the calling thread's affinity. */
    const bool loaded = mask && hwloc_bitmap_from_ulongs(mask, words, (const unsigned long *)machine->cpus) == 0 &&
                        hwloc_topology_set_flags(tree, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) == 0 &&
                        hwloc_topology_load(tree) == 0;
    if (loaded)
        describe(tree, mask, found);
    hwloc_bitmap_free(mask);
    hwloc_topology_destroy(tree);
    return loaded;
}

/* hwloc opens its plugins and reads a dozen files for each processor, so its answer is kept until the next boot. */
static bool find_topology(const cpu_machine *machine, topology *found)
{
    krt_text boot = {};
    krt_key key = krt_hash_string(cpu.target.key, "cpu topology " KRT_CPU_VERSION);
    key = krt_hash_string(key, krt_read_system_file(&boot, "/proc/sys/kernel/random", "", "boot_id"));
    key = krt_hash(key, machine->cpus, sizeof machine->cpus);
    const bool cacheable = boot.length > 0;
    krt_text_free(&boot);

    void *cached = NULL;
    size_t bytes = 0;
    const bool known = cacheable && cpu.host->cache_load(key, &cached, &bytes) && bytes == sizeof *found;
    if (known)
        memcpy(found, cached, bytes);
    free(cached);
    if (!known && !ask_hwloc(machine, found))
        return false;
    if (!known && cacheable)
        cpu.host->cache_store(key, found, sizeof *found);
    return true;
}

/* A launcher may bind each rank to processors of its own, several to one socket, or none at all. */
static void share_with_other_ranks(cpu_machine *machine, unsigned for_all_ranks)
{
    const unsigned ranks = cpu.host->node_processes();
    const unsigned share = for_all_ranks > ranks ? for_all_ranks / ranks : 1;
    if (share < machine->usable) {
        machine->usable = share;
        machine->limit = "the ranks on this node";
    }
}

krt_status cpu_find_machine(cpu_machine *machine)
{
    /* A thread that its application has pinned does not speak for the process. */
    cpu_set_t main_thread[sizeof machine->cpus / sizeof *machine->cpus];
    sched_getaffinity(0, sizeof machine->cpus, machine->cpus);
    if (sched_getaffinity(getpid(), sizeof main_thread, main_thread) == 0)
        CPU_OR_S(sizeof machine->cpus, machine->cpus, machine->cpus, main_thread);

    topology found;
    unsigned quota;
    memset(&found, 0, sizeof found);
    if (!find_topology(machine, &found) || !krt_find_cpu_quota(&quota))
        return cpu_out_of_memory("the list of processors");
    machine->usable = quota < found.in_mask ? quota : found.in_mask;
    machine->limit = quota < found.in_mask             ? "the CPU quota"
                     : found.in_mask < found.in_cpuset ? "the affinity mask"
                     : found.in_cpuset < found.online  ? "the cpuset"
                                                       : NULL;
    share_with_other_ranks(machine, quota < found.in_cpuset ? quota : found.in_cpuset);
    machine->cache_bytes = found.cache_bytes ? found.cache_bytes : UNKNOWN_CACHE_BYTES;
    memcpy(machine->name, found.name, sizeof found.name);
    memcpy(machine->vendor, found.vendor, sizeof found.vendor);
    return KRT_OK;
}
