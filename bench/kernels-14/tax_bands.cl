// run: 1048576 auto f32[1048576] f32[12] f32[12] out:f32[1048576] i32=12
// small: 10486 auto f32[10486] f32[12] f32[12] out:f32[10486] i32=12
// Finds each income's band, and interpolates its rate.
kernel void tax_bands(global const float *incomes, constant float *steps, constant float *rates, global float *taxes,
                      int bands)
{
    float income = incomes[get_global_id(0)] * (bands - 1);
    int band = 0;
    while (band < bands - 2 && income > band + 1 + 0.5f * steps[band + 1])
        band++;
    float start = band + 0.5f * steps[band], end = band + 1 + 0.5f * steps[band + 1];
    taxes[get_global_id(0)] = income * mix(rates[band], rates[band + 1], (income - start) / (end - start));
}
