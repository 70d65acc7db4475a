// run: 32768 auto f32[131072] u32[4096]%9 out:f32[32768] f32=0.6
// small: 328 auto f32[131072] u32[4096]%9 out:f32[328] f32=0.6
// Each particle visits the 27 cells around its own. A cell has up to 8 particles.
kernel void fluid_density(global const float4 *places, global const uint *counts, global float *density, float reach)
{
    int id = get_global_id(0);
    int4 cell = (int4)(id >> 3, id >> 7, id >> 11, 0) & 15;
    float4 own = places[id];
    float sum = 0;
    for (int z = -1; z <= 1; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) {
                int4 near = (cell + (int4)(x, y, z, 0)) & 15;
                uint key = (near.z * 16 + near.y) * 16 + near.x;
                for (uint j = key * 8; j < key * 8 + counts[key]; j++) {
                    float3 apart = places[j].xyz - own.xyz;
                    float left = reach * reach - dot(apart, apart);
                    if (left > 0)
                        sum += places[j].w * left * left * left;
                }
            }
    density[id] = sum;
}
