/* One step of heat flow. The range covers the inside of the plate, by its offset; the border stays as it is. */
kernel void diffuse(global const float *heat, global float *next, int width)
{
    int i = get_global_id(1) * width + get_global_id(0);
    next[i] = (heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width]) / 4;
}
