// run: 65536 32 u32[2048]%12 u32[1048576]%65536 f32[1048576] f32[65536] out:f32[65536]
// small: 672 32 u32[21]%12 u32[10752]%672 f32[10752] f32[672] out:f32[672]
// A sparse product in slices of 32 rows, each with its own width.
kernel void sliced_rows(global const uint *widths, global const uint *columns, global const float *values,
                        global const float *x, global float *y)
{
    uint row = get_global_id(0), slice = row / 32, at = slice * 512 + row % 32;
    float sum = 0;
    for (uint k = 0; k < widths[slice] + 4; k++, at += 32)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}
