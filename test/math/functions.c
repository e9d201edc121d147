#include "functions.h"

#include <math.h>
#include <string.h>

// Each row has a name, the MPFR function, the bound in ulps, and then other fields of math_function.
#define UNARY_FUNCTIONS(X)                                                     \
    X(sin, mpfr_sin, 1, .reach = {2e5, 1e11}, .symmetry = ODD)                 \
    X(cos, mpfr_cos, 1, .reach = {2e5, 1e11}, .symmetry = EVEN)                \
    X(tan, mpfr_tan, 1, .reach = {2e5, 1e11}, .symmetry = ODD)                 \
    X(sinpi, mpfr_sinpi, 1, .reach = {2e7, 1e16}, .symmetry = ODD)             \
    X(cospi, mpfr_cospi, 1, .reach = {2e7, 1e16}, .symmetry = EVEN)            \
    X(asin, mpfr_asin, 1, .reach = {1, 1}, .symmetry = ODD)                    \
    X(acos, mpfr_acos, 1, .reach = {1, 1})                                     \
    X(atan, mpfr_atan, 1, .reach = {8, 8}, .symmetry = ODD)                    \
    X(sinh, mpfr_sinh, 1, .reach = {91, 712}, .symmetry = ODD)                 \
    X(cosh, mpfr_cosh, 1, .reach = {91, 712}, .symmetry = EVEN)                \
    X(tanh, mpfr_tanh, 1, .reach = {12, 22}, .symmetry = ODD)                  \
    X(asinh, mpfr_asinh, 1, .reach = {50, 50}, .symmetry = ODD)                \
    X(acosh, mpfr_acosh, 1, .reach = {50, 50})                                 \
    X(atanh, mpfr_atanh, 1, .reach = {1, 1}, .symmetry = ODD)                  \
    X(exp, mpfr_exp, 1, .reach = {105, 750})                                   \
    X(exp2, mpfr_exp2, 1, .reach = {152, 1080})                                \
    X(exp10, mpfr_exp10, 1, .reach = {46, 326})                                \
    X(expm1, mpfr_expm1, 1, .reach = {25, 45})                                 \
    X(log, mpfr_log, 1, .reach = {8, 8})                                       \
    X(log2, mpfr_log2, 1, .reach = {8, 8})                                     \
    X(log10, mpfr_log10, 1, .reach = {8, 8})                                   \
    X(log1p, mpfr_log1p, 1, .reach = {1, 1})                                   \
    X(rsqrt, exact_rsqrt, 1, .reach = {8, 8})                                  \
    X(cbrt, mpfr_cbrt, 1, .reach = {8, 8}, .symmetry = ODD)                    \
    X(erf, mpfr_erf, 1, .reach = {4.5, 6.5}, .symmetry = ODD, .is_slow = true) \
    X(erfc, mpfr_erfc, 1, .reach = {10.5, 28}, .is_slow = true)                \
    X(lgamma, exact_lgamma, 1, .reach = {40, 40}, .is_slow = true)             \
    X(tgamma, mpfr_gamma, 1, .reach = {44, 186}, .is_slow = true)              \
    X(sqrt, mpfr_sqrt, 0.5, .reach = {8, 8})                                   \
    X(ceil, mpfr_rint_ceil, 0, .reach = {2e7, 1e16})                           \
    X(floor, mpfr_rint_floor, 0, .reach = {2e7, 1e16})                         \
    X(trunc, mpfr_rint_trunc, 0, .reach = {2e7, 1e16}, .symmetry = ODD)        \
    X(round, mpfr_rint_round, 0, .reach = {2e7, 1e16}, .symmetry = ODD)        \
    X(rint, mpfr_rint, 0, .reach = {2e7, 1e16}, .symmetry = ODD)               \
    X(nearbyint, mpfr_rint, 0, .reach = {2e7, 1e16}, .symmetry = ODD)          \
    X(logb, exact_logb, 0, .reach = {8, 8}, .symmetry = EVEN)                  \
    X(fabs, exact_fabs, 0, .reach = {8, 8}, .symmetry = EVEN)

#define BINARY_FUNCTIONS(X)                              \
    X(pow, mpfr_pow, 1, .reach = {8, 8})                 \
    X(atan2, mpfr_atan2, 1, .reach = {8, 8})             \
    X(hypot, mpfr_hypot, 1, .reach = {8, 8})             \
    X(fmod, mpfr_fmod, 0, .reach = {1e3, 1e3})           \
    X(remainder, mpfr_remainder, 0, .reach = {1e3, 1e3}) \
    X(fdim, mpfr_dim, 0.5, .reach = {8, 8})              \
    X(fmin, mpfr_min, 0, .reach = {8, 8})                \
    X(fmax, mpfr_max, 0, .reach = {8, 8})

static int exact_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign;
    return mpfr_lgamma(result, &sign, x, rounding);
}

static int exact_fabs(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) { return mpfr_abs(result, x, rounding); }

/// MPFR's own gives +infinity for -0, where C and IEEE 754 give -infinity.
static int exact_rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, rounding) : mpfr_rec_sqrt(result, x, rounding);
}

// The host's C library may lack these three.

static double host_sinpi(double x) {
    double nearest = rint(x), sine = sin(M_PI * (x - nearest));
    return x == nearest && isfinite(x) ? copysign(0, x) : fmod(nearest, 2) == 0 ? sine : -sine;
}

static double host_cospi(double x) { return host_sinpi(0.5 - fabs(remainder(x, 2))); }
static double host_rsqrt(double x) { return 1 / sqrt(x); }

static int exact_logb(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    if (mpfr_regular_p(x)) return mpfr_set_si(result, mpfr_get_exp(x) - 1, rounding);
    return mpfr_zero_p(x) ? mpfr_set_d(result, -INFINITY, rounding) : mpfr_abs(result, x, rounding);
}

#define UNARY_SIGNATURE(type, name) type name(type)
#define BINARY_SIGNATURE(type, name) type name(type, type)
#define DECLARE_UNARY(name, ...) DECLARE_FORMS(UNARY_SIGNATURE, name);
#define DECLARE_BINARY(name, ...) DECLARE_FORMS(BINARY_SIGNATURE, name);
UNARY_FUNCTIONS(DECLARE_UNARY)
BINARY_FUNCTIONS(DECLARE_BINARY)

#define sinpi host_sinpi
#define cospi host_cospi
#define rsqrt host_rsqrt

#define UNARY_ROW(function, exact, ...) \
    {.name = #function,                 \
     .bound = __VA_ARGS__,              \
     .unary = {device_##function##f, device_##function, device_##function##l, function, exact}},
#define BINARY_ROW(function, exact, ...) \
    {.name = #function,                  \
     .bound = __VA_ARGS__,               \
     .binary = {device_##function##f, device_##function, device_##function##l, exact}},

const math_function FUNCTIONS[] = {UNARY_FUNCTIONS(UNARY_ROW) BINARY_FUNCTIONS(BINARY_ROW)};
const int FUNCTION_COUNT = sizeof FUNCTIONS / sizeof FUNCTIONS[0];

const math_function *find_function(const char *name) {
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0) return &FUNCTIONS[i];
    return NULL;
}

double evaluate(const math_function *function, real_width width, arguments input) {
    if (function->unary.exact)
        return width == FLOAT ? function->unary.in_float((float)input.x) : function->unary.in_double(input.x);
    return width == FLOAT ? function->binary.in_float((float)input.x, (float)input.y)
                          : function->binary.in_double(input.x, input.y);
}
