/* A square grid whose edges wrap around. A cell holds the flow through its left and top sides, and its dye, in xyz. */

int at(int dx, int dy)
{
    int side = get_global_size(0);
    return ((get_global_id(1) + dy) & (side - 1)) * side + ((get_global_id(0) + dx) & (side - 1));
}

/* A nozzle near the left edge, which sways. */
kernel void inject(global float4 *cells, int frame)
{
    float side = get_global_size(0);
    float2 here = (float2)(get_global_id(0), get_global_id(1)) / side;
    if (distance(here, (float2)(0.1f, 0.5f)) < 0.04f)
        cells[at(0, 0)] = (float4)(2, sin(frame * 0.15f), 1, 0);
}

/* Each cell takes on what was upstream of it. */
kernel void advect(global const float4 *cells, global float4 *moved)
{
    float2 corner, part = fract(-cells[at(0, 0)].xy, &corner);
    int x = corner.x, y = corner.y;
    moved[at(0, 0)] = mix(mix(cells[at(x, y)], cells[at(x + 1, y)], part.x),
                          mix(cells[at(x, y + 1)], cells[at(x + 1, y + 1)], part.x), part.y);
}

kernel void measure(global const float4 *cells, global float *outflow)
{
    outflow[at(0, 0)] = cells[at(1, 0)].x - cells[at(0, 0)].x + cells[at(0, 1)].y - cells[at(0, 0)].y;
}

/* One damped Jacobi step toward the pressure that cancels the outflow. */
kernel void relax(global const float *outflow, global const float *pressure, global float *next)
{
    float around = pressure[at(-1, 0)] + pressure[at(1, 0)] + pressure[at(0, -1)] + pressure[at(0, 1)];
    next[at(0, 0)] = mix(pressure[at(0, 0)], (around - outflow[at(0, 0)]) / 4, 0.9f);
}

kernel void project(global const float4 *moved, global const float *pressure, global float4 *cells)
{
    float here = pressure[at(0, 0)];
    cells[at(0, 0)] = moved[at(0, 0)] - (float4)(here - pressure[at(-1, 0)], here - pressure[at(0, -1)], 0, 0);
}

kernel void paint(global const float4 *cells, global uchar4 *pixels)
{
    float dye = cells[at(0, 0)].z;
    pixels[at(0, 0)] = convert_uchar4_sat(255 * (float4)(dye * dye, 0.9f * dye, 0.15f + 1.5f * dye, 1));
}
