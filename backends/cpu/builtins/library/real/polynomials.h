/* polynomials.h: written by fit.py, then formatted. Coefficients run from the highest power down. */

/* exp(x) = 1 + x p(x) */
/* Relative error 9.2e-08. */
POLYNOMIAL(float, exp_tail, 0x1.0fa7bep-7f, 0x1.573aa8p-5f, 0x1.555a6cp-3f, 0x1.fffdc4p-2f, 0x1.fffff6p-1f)
/* Relative error 3.4e-18. */
POLYNOMIAL(double, exp_tail, 0x1.ad598507cd057p-26, 0x1.28afbf53f44a8p-22, 0x1.71df48fa1de49p-19, 0x1.a01997320a637p-16,
           0x1.a01a01119b855p-13, 0x1.6c16c18569d0ep-10, 0x1.111111112f928p-7, 0x1.5555555550152p-5,
           0x1.55555555554b3p-3, 0x1.000000000000bp-1, 0x1p+0)

/* 2^x = 1 + x p(x) */
/* Relative error 9.1e-08. */
POLYNOMIAL(float, exp2_tail, 0x1.5bb9d4p-10f, 0x1.3cea82p-7f, 0x1.c6b754p-5f, 0x1.ebf9bcp-3f, 0x1.62e42ap-1f)
/* Relative error 3.4e-18. */
POLYNOMIAL(double, exp2_tail, 0x1.e79bf972b96b4p-32, 0x1.e61b4c39a18a5p-28, 0x1.b5267ca1af51ep-24,
           0x1.62bfc79f429eap-20, 0x1.ffcbfba9a906cp-17, 0x1.4309130ed802p-13, 0x1.5d87fe78cd624p-10,
           0x1.3b2ab6fba011ep-7, 0x1.c6b08d7049fe8p-5, 0x1.ebfbdff82c5a4p-3, 0x1.62e42fefa39efp-1)

/* expm1(x) = x + x^2 p(x) */
/* Relative error 1.3e-08. */
POLYNOMIAL(float, expm1_tail, 0x1.6bec3ep-10f, 0x1.12279ap-7f, 0x1.555674p-5f, 0x1.5554bp-3f, 0x1.fffffep-2f)
/* Relative error 2.6e-19. */
POLYNOMIAL(double, expm1_tail, 0x1.1ee90521f3a3bp-29, 0x1.af5e94fde4efdp-26, 0x1.27e535e68c0c1p-22,
           0x1.71ddf86df8b14p-19, 0x1.a01a017be21bcp-16, 0x1.a01a01afd9ddcp-13, 0x1.6c16c16c1f02cp-10,
           0x1.111111110f6cdp-7, 0x1.555555555553fp-5, 0x1.5555555555559p-3, 0x1p-1)

/* log(1 + x) = x + x^2 p(x) */
/* Relative error 3.0e-08. */
POLYNOMIAL(float, log_tail, 0x1.65a8b4p-4f, -0x1.24ff5p-3f, 0x1.3187d2p-3f, -0x1.535dfap-3f, 0x1.98d298p-3f,
           -0x1.000496p-2f, 0x1.5556f4p-2f, -0x1.fffffap-2f)

/* atanh(x) = x + x^3 p(x^2) */
/* Relative error 8.0e-10. */
POLYNOMIAL(float, atanh_tail, 0x1.31e218p-3f, 0x1.995ec4p-3f, 0x1.55557ap-2f)
/* Relative error 1.2e-18. */
POLYNOMIAL(double, atanh_tail, 0x1.2f054750c18c1p-4, 0x1.39a1c1e3f8f45p-4, 0x1.74663e73ecc01p-4, 0x1.c71c520c7c374p-4,
           0x1.24924941ec23cp-3, 0x1.999999997fe28p-3, 0x1.5555555555592p-2)

/* atanh(x) = x + x^3 / 3 + x^5 p(x^2) */
/* Relative error 1.1e-20. */
POLYNOMIAL(double, atanh_far_tail, 0x1.0e4593a7d0054p-4, 0x1.0f7f9c07451afp-4, 0x1.3b1eef41ccc04p-4,
           0x1.745ce9d236b82p-4, 0x1.c71c722d962edp-4, 0x1.2492492457b57p-3, 0x1.9999999999b31p-3)

/* Over a half turn, sin(x) = x + x^3 p(x^2) */
/* Relative error 8.3e-09. */
POLYNOMIAL(float, sin_wide_tail, 0x1.5c9aa4p-19f, -0x1.9f597ap-13f, 0x1.110e5cp-7f, -0x1.55554ap-3f)

/* Over a half turn, sin(x) = x + x^3 p(x^2) */
/* Relative error 4.9e-19. */
POLYNOMIAL(double, sin_wide_tail, 0x1.875647692423ep-49, -0x1.ae3b30badfa53p-41, 0x1.6123ac6908b3cp-33,
           -0x1.ae64544ff32bbp-26, 0x1.71de3a51796c6p-19, -0x1.a01a01a0120eap-13, 0x1.1111111111095p-7,
           -0x1.5555555555555p-3)

/* Over a quarter turn, sin(x) = x + x^3 p(x^2) */
/* Relative error 5.9e-09. */
POLYNOMIAL(float, sin_tail, -0x1.9877ecp-13f, 0x1.1104ccp-7f, -0x1.55553ep-3f)
/* Relative error 7.9e-18. */
POLYNOMIAL(double, sin_tail, 0x1.5d24ec427b0dfp-33, -0x1.ae5cdf8711a31p-26, 0x1.71de3376f7386p-19,
           -0x1.a01a0199b32b3p-13, 0x1.111111110e518p-7, -0x1.555555555553cp-3)

/* Over a quarter turn, cos(x) = 1 + x^2 p(x^2) */
/* Relative error 9.4e-11. */
POLYNOMIAL(float, cos_tail, 0x1.98649cp-16f, -0x1.6c04eep-10f, 0x1.555534p-5f, -0x1p-1f)
/* Relative error 8.0e-20. */
POLYNOMIAL(double, cos_tail, -0x1.8f04fafe7ce1fp-37, 0x1.1ee881db4beffp-29, -0x1.27e4f5ad3babp-22,
           0x1.a01a0198cdd7dp-16, -0x1.6c16c16c11d61p-10, 0x1.5555555555523p-5, -0x1p-1)

/* atan(x) = x + x^3 p(x^2) */
/* Relative error 1.1e-07. */
POLYNOMIAL(float, atan_tail, -0x1.3c107cp-8f, 0x1.95419cp-6f, -0x1.ed319p-5f, 0x1.984fe2p-4f, -0x1.1f9126p-3f,
           0x1.99126ep-3f, -0x1.5552dep-2f)
/* Relative error 2.8e-17. */
POLYNOMIAL(double, atan_tail, -0x1.53e0303fa0f52p-16, 0x1.d3b4586738eddp-13, -0x1.3126875dc791dp-10,
           0x1.f967c1af0b3b4p-9, -0x1.2cf51b4496413p-7, 0x1.162ab281dadbfp-6, -0x1.a7251facf0fa5p-6,
           0x1.171545ed321ccp-5, -0x1.4f44cafabbde9p-5, 0x1.7ee3cf3a2a122p-5, -0x1.ad32ace16abcfp-5,
           0x1.e17813afe3777p-5, -0x1.11089caa224e2p-4, 0x1.3b12b2dc18023p-4, -0x1.745d022fb7316p-4,
           0x1.c71c709e031ccp-4, -0x1.2492491fa1986p-3, 0x1.99999999840e5p-3, -0x1.555555555544cp-2)

/* asin(x) = x + x^3 p(x^2) */
/* Relative error 4.8e-09. */
POLYNOMIAL(float, asin_tail, 0x1.596b96p-5f, 0x1.8c2a1ep-6f, 0x1.747e18p-5f, 0x1.3301e6p-4f, 0x1.5555c8p-3f)
/* Relative error 1.5e-17. */
POLYNOMIAL(double, asin_tail, 0x1.056d9c819db57p-5, -0x1.09d3ef32cfda4p-6, 0x1.3ff54f41333c8p-6, 0x1.abce30a2dfe15p-8,
           0x1.8ec32611b77cdp-7, 0x1.c6fdba5d8eb67p-7, 0x1.1c6be21110819p-6, 0x1.6e89f43859651p-6, 0x1.f1c72c3953dfap-6,
           0x1.6db6db42792c8p-5, 0x1.333333336e82dp-4, 0x1.555555555539p-3)

/* erf(x) = x p(x^2) / divisor(x^2) */
/* Relative error 2.5e-08. */
POLYNOMIAL(float, erf_ratio, 0x1.0aa89ap-19f, 0x1.2a65aep-12f, 0x1.fd0838p-9f, 0x1.b30424p-5f, 0x1.8c646cp-3f,
           0x1.20dd74p+0f)
POLYNOMIAL(float, erf_ratio_divisor, 0x1.39e7a2p-15f, 0x1.36cedcp-10f, 0x1.f2540ep-7f, 0x1.d87bdp-4f, 0x1.027d5ap-1f,
           0x1p+0f)

/* erf(x) = x p(x^2) */
/* Relative error 7.3e-18. */
POLYNOMIAL(double, erf_near_zero, -0x1.abae493f2ead2p-31, 0x1.d71b108cca64p-27, -0x1.5c072765d6055p-23,
           0x1.b97fd3f92ae2cp-20, -0x1.f4ca4d73d8b2p-17, 0x1.f9a2baa962e23p-14, -0x1.c02db03ddc069p-11,
           0x1.565bccf92b4fep-8, -0x1.b82ce311fa946p-6, 0x1.ce2f21a040d16p-4, -0x1.812746b0379bdp-2,
           0x1.20dd750429b6dp+0)

/* erfc(x) = exp(-x^2) p((x - 3) / (x + 3)) / (x + 3) */
/* Relative error 3.4e-08. */
POLYNOMIAL(float, erfc_scaled, -0x1.097e88p-12f, -0x1.922c72p-12f, 0x1.8de9e8p-9f, -0x1.586d62p-10f, -0x1.b79ba2p-6f,
           0x1.e9b1f2p-4f, -0x1.3deafcp-2f, 0x1.2e3216p-1f, -0x1.c44c46p-1f, 0x1.12f21ep+0f)
/* Relative error 8.0e-18. */
POLYNOMIAL(double, erfc_scaled, -0x1.765a7396a1242p-30, -0x1.95cc4588b89e3p-28, 0x1.ef8234a62de89p-30,
           0x1.94f07df40a4eep-25, 0x1.5e22eb6c4814ap-25, -0x1.ef5d2f911f57ep-23, -0x1.b0615625947acp-22,
           0x1.0bba95fa9421p-20, 0x1.72bd075fd36d5p-19, -0x1.3ead6e83cbd3ep-18, -0x1.2516565d9a24fp-16,
           0x1.fdfe7d1117cddp-16, 0x1.c324f4c6a2db1p-14, -0x1.2238fae787571p-12, -0x1.1f78e0153e027p-11,
           0x1.8dae3a1bed112p-9, -0x1.3dd3e71d5a5b4p-10, -0x1.b78993d69a21fp-6, 0x1.e995f11b19557p-4,
           -0x1.3deb21415dd7dp-2, 0x1.2e326945de2a2p-1, -0x1.c44c471baa375p-1, 0x1.12f21ddd9f5e2p+0)
