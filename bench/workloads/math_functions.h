// A workload for each real function of math.h, but for nan, which is a constant, and nexttoward, which CUDA lacks.
// The file that includes this defines REAL, CONTENTS, TOLERANCE and OUTLIERS; C(name), the function's name for that
// type; and KERNEL(name).
#include "workload.h"

#include <math.h>

enum { CALLS = 256 };

/// Sums of such numbers are exact, so each side gets the same arguments even if its compiler reorders the sums.
HELPER REAL coarse(REAL value) { return (REAL)(int)(value * 4096) / 4096; }

/// Each thread sums CALLS values of `call`. Its x starts at random in the lower half of its range and crosses half of
/// the range, and its y does the same downward.
#define FUNCTION_AS(kernel, call, low_x, high_x, low_y, high_y)                                           \
    GPU_KERNEL void kernel(REAL *sums, const REAL *randoms, uint32_t n) {                                 \
        uint32_t id = thread_x();                                                                         \
        const REAL range_x = (REAL)((high_x) - (low_x)), range_y = (REAL)((high_y) - (low_y));            \
        REAL x = coarse(C(fma)(randoms[id] + 1, range_x / 4, (REAL)(low_x)));                             \
        REAL y = coarse(C(fma)(randoms[n + id] + 1, -range_y / 4, (REAL)(high_y))), sum = 0;              \
        GPU_UNROLL_BY(4)                                                                                  \
        for (int step = 0; step < CALLS; step++) {                                                        \
            sum += (REAL)(call);                                                                          \
            x += coarse(range_x / (2 * CALLS));                                                           \
            y -= coarse(range_y / (2 * CALLS));                                                           \
        }                                                                                                 \
        sums[id] = sum;                                                                                   \
        (void)y;                                                                                          \
    }                                                                                                     \
    WORKLOAD(kernel, 1 << 20, PER_THREAD(CONTENTS, 1), {PER_THREAD(CONTENTS, 2)}, .tolerance = TOLERANCE, \
             .outliers = OUTLIERS)
#define FUNCTION(name, call, ...) FUNCTION_AS(KERNEL(name), call, __VA_ARGS__)
#define UNARY(name, low, high) FUNCTION(name, C(name)(x), low, high, 0, 0)
#define BINARY(name, ...) FUNCTION(name, C(name)(x, y), __VA_ARGS__)

HELPER REAL both_of_sincos(REAL x) {
    REAL sine, cosine;
    C(sincos)(x, &sine, &cosine);
    return sine + cosine;
}

/// CUDA keeps only the quotient's low three bits.
HELPER REAL both_of_remquo(REAL x, REAL y) {
    int quotient;
    REAL rest = C(remquo)(x, y, &quotient);
    return rest + (REAL)(quotient & 7);
}

HELPER REAL both_of_frexp(REAL x) {
    int exponent;
    REAL fraction = C(frexp)(x, &exponent);
    return fraction + (REAL)exponent;
}

HELPER REAL both_of_modf(REAL x) {
    REAL whole, fraction = C(modf)(x, &whole);
    return whole * fraction;
}

UNARY(sin, -100, 100);
UNARY(cos, -100, 100);
UNARY(tan, -1.5, 1.5);
UNARY(sinpi, -10, 11); // Over whole periods, the sums would be only rounding errors.
UNARY(cospi, -10, 11);
UNARY(asin, -0.99, 0.99);
UNARY(acos, -0.99, 0.99);
UNARY(atan, -5, 5);
BINARY(atan2, -5, 5, -5, 5);
FUNCTION(sincos, both_of_sincos(x), -100, 100, 0, 0);
UNARY(sinh, -5, 5);
UNARY(cosh, -5, 5);
UNARY(tanh, -5, 5);
UNARY(asinh, -10, 10);
UNARY(acosh, 1.01, 20);
UNARY(atanh, -0.99, 0.99);
UNARY(exp, -10, 10);
UNARY(exp2, -10, 10);
UNARY(exp10, -4, 4);
UNARY(expm1, -3, 3);
UNARY(log, 0.01, 1000);
UNARY(log2, 0.01, 1000);
UNARY(log10, 0.01, 1000);
UNARY(log1p, -0.9, 10);
BINARY(pow, 0.5, 10, -4, 4);
UNARY(sqrt, 0.01, 1000);
UNARY(rsqrt, 0.01, 1000);
UNARY(cbrt, -1000, 1000);
BINARY(hypot, -100, 100, -100, 100);
UNARY(erf, -3, 3);
UNARY(erfc, -3, 5);
UNARY(lgamma, 0.1, 30);
UNARY(tgamma, 0.1, 10);
UNARY(ceil, -100, 100);
UNARY(floor, -100, 100);
UNARY(trunc, -100, 100);
UNARY(round, -100, 100);
UNARY(rint, -100, 100);
UNARY(nearbyint, -100, 100);
UNARY(lrint, -100, 100);
UNARY(lround, -100, 100);
UNARY(llrint, -100, 100);
UNARY(llround, -100, 100);
BINARY(fmod, 0, 1000, 1, 10);
BINARY(remainder, 0, 1000, 1, 10);
FUNCTION(remquo, both_of_remquo(x, y), 0, 1000, 1, 10);
FUNCTION(frexp, both_of_frexp(x), 0.01, 1000, 0, 0);
FUNCTION(ldexp, C(ldexp)(x, (int)y), -100, 100, -10, 10);
FUNCTION(scalbn, C(scalbn)(x, (int)y), -100, 100, -10, 10);
FUNCTION(scalbln, C(scalbln)(x, (long)y), -100, 100, -10, 10);
UNARY(ilogb, 0.01, 1000);
UNARY(logb, 0.01, 1000);
FUNCTION(modf, both_of_modf(x), -100, 100, 0, 0);
UNARY(fabs, -100, 100);
BINARY(copysign, -100, 100, -100, 100);
BINARY(nextafter, -100, 100, -100, 100);
BINARY(fmax, -100, 100, -100, 100);
BINARY(fmin, -100, 100, -100, 100);
BINARY(fdim, -100, 100, -100, 100);
FUNCTION(fma, C(fma)(x, y, x), -100, 100, -100, 100);
