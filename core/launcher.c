#include "launcher.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_NODE_PROCESSES = 1 << 20
};

/* mpirun comes before Slurm, whose variables then describe mpirun's daemons and not the ranks. */
static const struct {
    const char *rank;
    const char *size;
} mpi_launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
};

typedef struct placement {
    unsigned rank;
    unsigned size;
} placement;

/* Moves past the number. */
static bool read_number(const char **text, unsigned *number)
{
    const size_t digits = *text ? strspn(*text, "0123456789") : 0;
    const unsigned long value = digits ? strtoul(*text, NULL, 10) : 0;
    if (!digits || value > MAX_NODE_PROCESSES)
        return false;
    *text += digits;
    *number = (unsigned)value;
    return true;
}

static bool read_variable(const char *name, unsigned *number)
{
    const char *text = getenv(name);
    return read_number(&text, number);
}

/* "2(x3),1" means two tasks on each of three nodes, and one on the fourth. */
static unsigned slurm_tasks_here(void)
{
    const char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
    unsigned node = 0;
    read_variable("SLURM_NODEID", &node);
    for (unsigned tasks = 0; read_number(&list, &tasks); list += strspn(list, "),")) {
        unsigned nodes = 1;
        list += strspn(list, "(x");
        read_number(&list, &nodes);
        if (node < nodes)
            return tasks;
        node -= nodes;
    }
    return 1;
}

static placement find_placement(void)
{
    placement found = {0, 1};
    for (size_t i = 0; i < sizeof mpi_launchers / sizeof *mpi_launchers; i++) {
        if (read_variable(mpi_launchers[i].rank, &found.rank)) {
            read_variable(mpi_launchers[i].size, &found.size);
            return found;
        }
    }
    if (read_variable("SLURM_LOCALID", &found.rank))
        found.size = slurm_tasks_here();
    return found;
}

unsigned local_rank(void)
{
    return find_placement().rank;
}

unsigned node_processes(void)
{
    const placement found = find_placement();
    return found.size > found.rank ? found.size : found.rank + 1;
}
