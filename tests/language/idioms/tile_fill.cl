// tile_fill: 2 axes, global 48 32 1, local 16 8 1, offset 0 0 0
// A group fills a larger tile by a flat index.
kernel void tile_fill(PARAMETERS)
{
    POSITION;
    GROUP;
    local short tile[10][18];
    for (int i = me; i < 10 * 18; i += members)
        tile[i / 18][i % 18] = shorts[(get_group_id(1) * 8 + i / 18) * width + get_group_id(0) * 16 + i % 18];
    barrier(CLK_LOCAL_MEM_FENCE);
    results[item] = tile[get_local_id(1) + 2][get_local_id(0) + 1] * 3 + tile[get_local_id(1)][get_local_id(0)];
}
