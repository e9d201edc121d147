// The functions that -ffast-math replaces, with the bounds of docs/accuracy.md.
#pragma once

// X(name, call, host's call, least x, most x, relative error, absolute error). y is from -8 to 8.
#define FAST_FUNCTIONS(X)                                                                                \
    X(sin, sinf(x), sin(x), -M_PI, M_PI, 0, ANGLE_ERROR)                                                 \
    X(cos, cosf(x), cos(x), -M_PI, M_PI, 0, ANGLE_ERROR)                                                 \
    X(sincos, sine_less_cosine(x), sin(x) - cos(x), -M_PI, M_PI, 0x1p-23, 2 * ANGLE_ERROR)               \
    X(tan, tanf(x), tan(x), -1.5, 1.5, 0x1p-21, 2 * ANGLE_ERROR / (cos(x) * cos(x)))                     \
    X(asin, asinf(x), asin(x), -1, 1, 0x1p-19, 0)                                                        \
    X(acos, acosf(x), acos(x), -1, 1, 0x1p-19, 0)                                                        \
    X(atan, atanf(x), atan(x), -3e38, 3e38, 0x1p-19, 0)                                                  \
    X(atan2, atan2f(y, x), atan2(y, x), -3e38, 3e38, 0x1p-19, 0)                                         \
    X(sinh, sinhf(x), sinh(x), -89, 89, 0x1p-19 * (1 + fabs(x)), 0)                                      \
    X(cosh, coshf(x), cosh(x), -89, 89, 0x1p-19 * (1 + fabs(x)), 0)                                      \
    X(tanh, tanhf(x), tanh(x), -1e30, 1e30, 0x1p-10, 0)                                                  \
    X(asinh, asinhf(x), asinh(x), -3e38, 3e38, 0x1p-19, 0)                                               \
    X(acosh, acoshf(x), acosh(x), 1, 3e38, 0x1p-19, 0)                                                   \
    X(atanh, atanhf(x), atanh(x), -0.9999999, 0.9999999, 0x1p-19, 0)                                     \
    X(exp, expf(x), exp(x), -120, 88, 0x1p-19 * (1 + fabs(x)), 0)                                        \
    X(exp2, exp2f(x), exp2(x), -160, 127, 0x1p-19 * (1 + fabs(x)), 0)                                    \
    X(exp10, exp10f(x), pow(10, x), -50, 38, 0x1p-19 * (1 + fabs(x)), 0)                                 \
    X(expm1, expm1f(x), expm1(x), -120, 88, 0x1p-19 * (1 + fabs(x)), 0)                                  \
    X(log, logf(x), log(x), 1e-37, 3e38, 0x1p-19, 0x1p-21)                                               \
    X(log2, log2f(x), log2(x), 1e-37, 3e38, 0x1p-19, 0x1p-21)                                            \
    X(log10, log10f(x), log10(x), 1e-37, 3e38, 0x1p-19, 0x1p-21)                                         \
    X(log1p, log1pf(x), log1p(x), -0.9999999, 3e38, 0x1p-19, 0)                                          \
    X(pow, powf(x, y), pow(x, y), 1e-4, 1e4, 0x1p-19 * (1 + fabs(y) + fabs(y * log2(x))), 0)             \
    X(whole_pow, powf(x, rintf(y)), pow(x, rint(y)), -9, 9, 0x1p-16 * (2 + fabs(log2(fabs(x) + !x))), 0) \
    X(sqrt, sqrtf(x), sqrt(x), 0, 3e38, 0x1p-19, 0)                                                      \
    X(rsqrt, rsqrtf(x), 1 / sqrt(x), 1e-37, 3e38, 0x1p-19, 0)                                            \
    X(over_root, y / sqrtf(x), y / sqrt(x), 1e-37, 3e38, 0x1p-19, 0)                                     \
    X(cbrt, cbrtf(x), cbrt(x), -3e38, 3e38, 0x1p-19, 0)                                                  \
    X(hypot, hypotf(x, y), hypot(x, y), -3e38, 3e38, 0x1p-19, 0)                                         \
    X(erfc, erfcf(x), erfc(x), -20, 20, 0x1p-19 * (1 + x * x), 0)
