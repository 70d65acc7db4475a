// run: 384x256 auto u8[262144]%60 out:f32[98304] i32=384 i32=256
// small: 38x26 auto u8[262144]%60 out:f32[988] i32=38 i32=26
// Steps a ray from cell to cell of a grid until one is solid.
kernel void voxel_walk(global const uchar *voxels, global float *depths, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 ray = normalize((float3)((x + 0.3f) / width - 0.5f, (y + 0.3f) / height - 0.5f, 1));
    int3 cell = (int3)(32, 32, 0), step = convert_int3(sign(ray));
    float3 delta = fabs(1 / ray), next = 0.5f * delta;
    float depth = 0;
    while (all(cell >= 0) && all(cell < 64)) {
        if (depth > 10 && voxels[(cell.z * 64 + cell.y) * 64 + cell.x] == 0)
            break;
        if (next.x < next.y && next.x < next.z) {
            depth = next.x;
            next.x += delta.x;
            cell.x += step.x;
        } else if (next.y < next.z) {
            depth = next.y;
            next.y += delta.y;
            cell.y += step.y;
        } else {
            depth = next.z;
            next.z += delta.z;
            cell.z += step.z;
        }
    }
    depths[y * width + x] = depth;
}
