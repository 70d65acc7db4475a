/* life.c: Conway's Life. Many passes with no host round trip, and two buffers that trade places after each. */
#include "example.h"
#include "picture.h"

enum {
    SIDE = 256,
    GENERATIONS = 101
};

static void generation_on_host(unsigned char board[SIDE][SIDE], unsigned char next[SIDE][SIDE])
{
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            int neighbours = 0;
            for (int i = 0; i < 9; i++)
                neighbours += i != 4 && board[(y + i / 3 + SIDE - 1) % SIDE][(x + i % 3 + SIDE - 1) % SIDE];
            next[y][x] = neighbours == 3 || (neighbours == 2 && board[y][x]) ? 255 : 0;
        }
    }
}

int main(void)
{
    static unsigned char boards[2][SIDE][SIDE], result[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        boards[0][i / SIDE][i % SIDE] = random_float() < 0.3f ? 255 : 0;

    krt_kernel *generation = load_kernel("life.cl", "generation");
    krt_buffer *board = new_buffer(sizeof result, boards[0]), *next = new_buffer(sizeof result, NULL);
    krt_passes passes = {.count = GENERATIONS, .swap = {board, next}};
    check(krt_repeat(&passes, generation, krt_range2(SIDE, SIDE), krt_buf(board), krt_buf(next)));
    check(krt_buffer_read(passes.result, 0, sizeof result, result));
    krt_buffer_release(board);
    krt_buffer_release(next);
    krt_kernel_release(generation);
    save_png("life.png", result, SIDE, SIDE, PNG_FORMAT_GRAY);

    for (int i = 0; i < GENERATIONS; i++)
        generation_on_host(boards[i % 2], boards[(i + 1) % 2]);
    int wrong = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        wrong += result[i / SIDE][i % SIDE] != boards[GENERATIONS % 2][i / SIDE][i % SIDE];
    return verdict("the number of wrong cells", wrong, 0);
}
