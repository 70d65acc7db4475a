// run: 1331 auto out:i32[1331] i32=11
// small: 512 auto out:i32[512] i32=8
// Counts the solutions that start with the three rows given by the id.
kernel void queens(global int *solutions, int n)
{
    uint all = (1u << n) - 1, columns[16] = {0}, left[16] = {0}, right[16] = {0}, untried[16];
    int count = 0, row = 0, start = get_global_id(0), rest[3] = {start % n, start / n % n, start / n / n};
    untried[0] = 1u << rest[0];
    while (row >= 0) {
        if (!untried[row]) {
            row--;
            continue;
        }
        uint bit = untried[row] & -untried[row];
        untried[row] ^= bit;
        if (row == n - 1) {
            count++;
            continue;
        }
        columns[row + 1] = columns[row] | bit;
        left[row + 1] = (left[row] | bit) << 1;
        right[row + 1] = (right[row] | bit) >> 1;
        row++;
        untried[row] = (row < 3 ? 1u << rest[row] : all) & ~(columns[row] | left[row] | right[row]);
    }
    solutions[start] = count;
}
