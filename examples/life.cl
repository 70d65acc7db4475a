/* One generation, on a board whose edges wrap around. A live cell is 255, so the board is also a picture. */
kernel void generation(global const uchar *board, global uchar *next)
{
    int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    int alive = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            alive += board[(y + dy + side) % side * side + (x + dx + side) % side] & 1;
    next[y * side + x] = alive == 3 || (alive == 4 && board[y * side + x]) ? 255 : 0;
}
