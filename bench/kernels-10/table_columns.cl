// run: 16384 256 i32[1048576]%50 i64[1048576]%100000 u8[1048576]%6 out:u32[6] i32=1048576
// small: 256 256 i32[10486]%50 i64[10486]%100000 u8[10486]%6 out:u32[6] i32=10486
// SELECT kind, SUM(price * amount / 100) WHERE amount < 24 GROUP BY kind
kernel void table_columns(global const int *amounts, global const long *prices, global const uchar *kinds,
                          global uint *sums, int rows)
{
    local uint own[6];
    if (get_local_id(0) < 6)
        own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = get_global_id(0); row < rows; row += get_global_size(0))
        if (amounts[row] < 24)
            atomic_add(&own[kinds[row]], (uint)(prices[row] * amounts[row] / 100));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 6)
        atomic_add(&sums[get_local_id(0)], own[get_local_id(0)]);
}
