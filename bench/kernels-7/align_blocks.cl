// run: 65536 16 i32[1048576]%9 i32[135168]%40 out:i32[1048576] i32=3
// small: 656 16 i32[10496]%9 i32[1353]%40 out:i32[10496] i32=3
#define SIDE 16

static int best_of(int a, int b, int c)
{
    return max(max(a, b), c);
}

// Each group fills one block of an alignment table, a diagonal at a time.
kernel void align_blocks(global const int *match, global const int *edges, global int *table, int penalty)
{
    local int score[SIDE + 1][SIDE + 1], gain[SIDE][SIDE];
    int me = get_local_id(0), block = get_group_id(0);
    for (int row = 0; row < SIDE; row++)
        gain[row][me] = match[(block * SIDE + row) * SIDE + me] - 4;
    if (me == 0)
        score[0][0] = edges[block * 33];
    score[0][me + 1] = edges[block * 33 + 1 + me];
    score[me + 1][0] = edges[block * 33 + 17 + me];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int diagonal = 0; diagonal < 2 * SIDE - 1; diagonal++) {
        int x = me + 1, y = diagonal - me + 1;
        if (y >= 1 && y <= SIDE)
            score[y][x] = best_of(score[y - 1][x - 1] + gain[y - 1][x - 1], score[y][x - 1] - penalty,
                                  score[y - 1][x] - penalty);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int row = 0; row < SIDE; row++)
        table[(block * SIDE + row) * SIDE + me] = score[row + 1][me + 1];
}
