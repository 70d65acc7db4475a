// run: 1024 auto f32[1048576] f32[1024] out:f32[1048576] out:f32[1024] i32=1024 i32=1024
// small: 102 auto f32[10404] f32[102] out:f32[10404] out:f32[102] i32=102 i32=102
// A step of Gram-Schmidt: each work-item takes one direction out of its column.
kernel void project_out(global const float *a, global const float *q, global float *rest, global float *r, int rows,
                        int columns)
{
    int j = get_global_id(0);
    if (j >= columns)
        return;
    r[j] = 0;
    for (int i = 0; i < rows; i++)
        r[j] += q[i] * a[i * columns + j];
    for (int i = 0; i < rows; i++)
        rest[i * columns + j] = a[i * columns + j] - q[i] * r[j];
}
