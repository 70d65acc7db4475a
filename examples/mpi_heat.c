/*
 * mpi_heat.c: heat flows through a plate that is cut into strips, one for each MPI rank. usage: mpirun -n 2 mpi_heat
 * Nothing here picks a device: KRT gives the ranks of a node different GPUs, or shares out its cores.
 */
#include "example.h"

#include <mpi.h>

enum {
    WIDTH = 256,
    HEIGHT = 242,
    STEPS = 100,
    ROW_BYTES = WIDTH * sizeof(float)
};

/* Sends one row to a neighbour, and fills a halo row from the one on the other side. */
static void exchange(krt_buffer *strip, size_t sent_row, int to, size_t halo_row, int from)
{
    float sent[WIDTH], received[WIDTH];
    check(krt_buffer_read(strip, sent_row * ROW_BYTES, ROW_BYTES, sent));
    MPI_Sendrecv(sent, WIDTH, MPI_FLOAT, to, 0, received, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        check(krt_buffer_write(strip, halo_row * ROW_BYTES, ROW_BYTES, received));
}

/* `heat` has a halo row before its `rows`, and one after. */
static void simulate(float *heat, size_t rows, int above, int below)
{
    const size_t bytes = (rows + 2) * ROW_BYTES;
    krt_kernel *diffuse = load_kernel("mpi_heat.cl", "diffuse");
    krt_buffer *strips[] = {new_buffer(bytes, heat), new_buffer(bytes, heat)};
    const krt_range inside = {.global = {WIDTH - 2, rows}, .offset = {1, 1}};
    for (int step = 0; step < STEPS; step++) {
        krt_buffer *next = strips[(step + 1) % 2];
        check(krt_run(diffuse, inside, krt_buf(strips[step % 2]), krt_buf(next), krt_val(WIDTH)));
        exchange(next, 1, above, rows + 1, below);
        exchange(next, rows, below, 0, above);
    }
    check(krt_buffer_read(strips[STEPS % 2], 0, bytes, heat));
    krt_buffer_release(strips[0]);
    krt_buffer_release(strips[1]);
    krt_kernel_release(diffuse);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    static float shared[HEIGHT * WIDTH], alone[HEIGHT * WIDTH];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        shared[i] = alone[i] = random_float();

    const size_t first = (size_t)(HEIGHT - 2) * rank / ranks, end = (size_t)(HEIGHT - 2) * (rank + 1) / ranks;
    simulate(shared + first * WIDTH, end - first, rank > 0 ? rank - 1 : MPI_PROC_NULL,
             rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL);
    simulate(alone, HEIGHT - 2, MPI_PROC_NULL, MPI_PROC_NULL);

    int wrong = 0;
    for (size_t i = (first + 1) * WIDTH; i < (end + 1) * WIDTH; i++)
        wrong += shared[i] != alone[i];
    printf("rank %d of %d has %s\n", rank, ranks, krt_device_info(NULL)->detail);
    MPI_Finalize();
    return verdict("the number of cells unlike a single process's", wrong, 0);
}
