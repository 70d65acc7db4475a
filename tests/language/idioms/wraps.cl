// wraps: 1 axes, global 3001 1 1, local 0 0 0, offset 0 0 0
// A flat id taken apart into rows of several lengths, with addresses that a loop carries along.
kernel void wraps(PARAMETERS)
{
    POSITION;
    uint hash = 0;
    for (int side = width / 1000; side < width / 40; side = 2 * side + 1) {
        int column = x % side, row = x / side, last = 3000 / side * (side + 40) + 3000 % side;
        global const int *p = ints + length - 1 - last + row * (side + 40) + column;
        for (int k = 0; k < width / 1000; k++, p -= width) {
            FOLD(*p + shorts[row] + vload3(row, bytes).z);
            if (bytes[item] & 1 << k)
                FOLD(bytes[row * 50 + column] + vload2(row * 7 + column, longs).y + ints[length - 1 - row]);
        }
        results[item] = hash;
    }
    int side = width / 150, at = x / side * (side + 3) + x % side;
    for (int k = 0; k < width / 1500; k++, at += width + 500) {
        out32[at] = hash + k;
        if (x % 5)
            out8[at] = hash >> k;
    }
}
