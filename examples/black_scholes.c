/* black_scholes.c: option prices, from a kernel that krt_add_kernels compiled into the program. */
#include "black_scholes.cl.h"
#include "example.h"

#include <math.h>

enum {
    OPTIONS = 100000
};

static const float rate = 0.03f, volatility = 0.25f;

static double call_on_host(double spot, double strike, double years)
{
    const double spread = volatility * sqrt(years);
    const double d1 = (log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
    return (spot * erfc(-d1 / sqrt(2)) - strike * exp(-rate * years) * erfc((spread - d1) / sqrt(2))) / 2;
}

int main(void)
{
    static float spot[OPTIONS], strike[OPTIONS], years[OPTIONS], call[OPTIONS], put[OPTIONS];
    for (int i = 0; i < OPTIONS; i++) {
        spot[i] = 50 + 100 * random_float();
        strike[i] = 50 + 100 * random_float();
        years[i] = 0.25f + 5 * random_float();
    }

    /* The generated header has a typed function for each kernel. An array is a pointer and a count. */
    check(price_run(krt_range1(OPTIONS), spot, OPTIONS, strike, OPTIONS, years, OPTIONS, rate, volatility, call,
                    OPTIONS, put, OPTIONS));

    double error = 0;
    for (int i = 0; i < OPTIONS; i++) {
        const double expected = call_on_host(spot[i], strike[i], years[i]);
        const double parity = strike[i] * exp(-(double)rate * years[i]) - spot[i];
        error = worse(error, worse(fabs(call[i] - expected), fabs(put[i] - expected - parity)));
    }
    return verdict("the largest error in a price", error, 0.001);
}
