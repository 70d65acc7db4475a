// run: 128x128 16x8 f32[1081600] out:f32[1081600] i32=130 i32=64
// small: 16x8 16x8 f32[20736] out:f32[20736] i32=18 i32=64
// Each work-item marches along z, keeping three planes' sums.
kernel void box27(global const float *in, global float *out, int side, int depth)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
    float behind = 0, here = 0;
    for (int z = 0; z < depth; z++) {
        float ahead = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++)
                ahead += in[(z * side + y + j) * side + x + i];
        if (z >= 2)
            out[((z - 1) * side + y) * side + x] = (behind + here + ahead) / 27;
        behind = here;
        here = ahead;
    }
}
