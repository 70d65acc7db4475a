// sifted: 1 axes, global 3001 1 1, local 0 0 0, offset 0 0 0
// Most work-items return at once, and the others wander through memory with a stack.
kernel void sifted(PARAMETERS)
{
    POSITION;
    if (item >= width - 7 || bytes[item] > 40)
        return;
    int stack[40], top = 0;
    stack[top++] = item;
    for (int left = bytes[item + 1]; top && left; left--) {
        int node = stack[--top];
        out32[item * 3 + node % 3] = left;
        if (top < 38 && bytes[node] > 99) {
            stack[top++] = ints[node] & 0xffff;
            stack[top++] = (ushort)shorts[node];
        }
        atomic_inc(&counters[node % 64]);
    }
}
