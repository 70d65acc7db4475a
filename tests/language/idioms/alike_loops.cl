// alike_loops: 2 axes, global 101 9 1, local 0 0 0, offset 0 0 0
// Sums of vectors whose components never meet. Two of them feed each other, and one branch is the same for all.
kernel void alike_loops(PARAMETERS)
{
    POSITION;
    uint4 sum = (uint4)(1, 2, 3, salt), other = as_uint4(vload4(x, ints));
    for (int k = 0; k < width / 8; k++) {
        uint4 next = as_uint4(vload4((y + k) * width + x, ints)), before = sum;
        sum = other * (uint)shorts[k] + next;
        other = before;
        if (bytes[k] & 1)
            for (int j = 0; j < bytes[k + y] % 3; j++)
                other ^= max(sum >> 3, next);
    }
    vstore4(sum, item, (global uint *)rows);
    vstore4(other + sum, items + item, (global uint *)rows);
}
