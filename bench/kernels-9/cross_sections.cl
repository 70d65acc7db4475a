// run: 131072 auto f32[131072] f32[98304] i32[8]%16 f32[8] out:f32[524288] i32=1024
// small: 1310 auto f32[1310] f32[98304] i32[8]%16 f32[8] out:f32[5240] i32=1024
typedef struct {
    float energy, total, elastic, absorb, fission, yield;
} sample;

// Interpolates in the table of each nuclide of a material.
kernel void cross_sections(global const float *energies, global const sample *tables, global const int *nuclides,
                           global const float *densities, global float4 *out, int samples)
{
    float position = energies[get_global_id(0)] * (samples - 1);
    int index = min((int)position, samples - 2);
    float4 sum = 0;
    for (int n = 0; n < 8; n++) {
        sample low = tables[nuclides[n] * samples + index], high = tables[nuclides[n] * samples + index + 1];
        float4 a = (float4)(low.total, low.elastic, low.absorb, low.fission);
        float4 b = (float4)(high.total, high.elastic, high.absorb, high.fission);
        sum += densities[n] * mix(a, b, position - index);
    }
    out[get_global_id(0)] = sum;
}
