// The math functions under test. A thread's argument starts within `spread` of `middle`, and grows by MATH_STRIDE.
#pragma once

// X(name, type, call, host's call, middle, spread). Only pow reads y.
#define ACCURATE_FUNCTIONS(X)                      \
    X(sinf, float, sinf(x), sin(x), 0, 100)        \
    X(expf, float, expf(x), exp(x), 0, 10)         \
    X(logf, float, logf(x), log(x), 501, 500)      \
    X(powf, float, powf(x, y), pow(x, y), 5.5f, 5) \
    X(sin, double, sin(x), sin(x), 0, 100)         \
    X(exp, double, exp(x), exp(x), 0, 10)          \
    X(log, double, log(x), log(x), 501, 500)       \
    X(pow, double, pow(x, y), pow(x, y), 5.5f, 5)

#define FAST_FUNCTIONS(X)                                 \
    X(fast_sin, float, gpu_fast_sin(x), sin(x), -0.5f, 2) \
    X(fast_cos, float, gpu_fast_cos(x), cos(x), -0.5f, 2) \
    X(fast_log2, float, gpu_fast_log2(x), log2(x), 501, 500)
