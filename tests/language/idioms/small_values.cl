// small_values: 2 axes, global 1001 5 1, local 0 0 0, offset 0 0 0
// Only bytes differ between the work-items, so a vector holds more of them.
kernel void small_values(PARAMETERS)
{
    size_t item = get_global_id(1) * width + get_global_id(0);
    uchar best = 0;
    for (int k = 0; k < width % 9 + 3; k++) {
        if (bytes[item + k] < 20)
            break;
        best = max(best, bytes[length - 1 - item - k]);
    }
    if (best != 255)
        out8[3 * item + 1] = best;
}
