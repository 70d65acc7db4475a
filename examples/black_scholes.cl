float normal_cdf(float x)
{
    return 0.5f * erfc(-x * M_SQRT1_2_F);
}

/* The prices of European options. */
kernel void price(global const float *spot, global const float *strike, global const float *years, float rate,
                  float volatility, global float *call, global float *put)
{
    size_t i = get_global_id(0);
    float spread = volatility * sqrt(years[i]), discounted = strike[i] * exp(-rate * years[i]);
    float d1 = log(spot[i] / discounted) / spread + spread / 2, d2 = d1 - spread;
    call[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d2);
    put[i] = discounted * normal_cdf(-d2) - spot[i] * normal_cdf(-d1);
}
