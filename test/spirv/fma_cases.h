// Hard operands for a fused multiply-add of floats, and the host's judgement of a result.
#pragma once

#include "test/support/random.h"
#include "test/support/test.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

/// From 1 to 2, of either sign. Its digits often end early, or have a long run of zeros or of ones.
static inline double random_significand(uint64_t *seed) {
    const uint32_t all = (1u << 23) - 1;
    uint32_t fraction = random_below(seed, 4) ? (uint32_t)random_next(seed) & all : all;
    if (random_below(seed, 2)) fraction = fraction << random_below(seed, 24) & all;
    if (random_below(seed, 2)) fraction >>= random_below(seed, 24);
    if (random_below(seed, 4) == 0) fraction = all - fraction;
    return (random_below(seed, 2) ? 1 : -1) * (1 + fraction * 0x1p-23);
}

static inline int random_exponent(uint64_t *seed, int least, int most) {
    return least + (int)random_below(seed, (uint64_t)(most - least) + 1);
}

/// The addend often cancels the product, brings it to a tie, has it for half a last place, or only breaks its tie.
static inline double random_addend(uint64_t *seed, double product, int exponent) {
    double place = ldexp(1, ilogb(product) - 23), rounded = rint(product / place) * place;
    switch (random_below(seed, 7)) {
    case 0: return place * random_exponent(seed, -2, 2) - rounded;
    case 1: return (rounded - product) + place / 4 * random_exponent(seed, -6, 6);
    case 2: return ldexp(random_significand(seed), exponent + random_exponent(seed, 20, 30));
    case 3: return ldexp(random_significand(seed), exponent - random_exponent(seed, 20, 60));
    case 4: return ldexp(random_significand(seed), exponent + random_exponent(seed, -26, 26));
    case 5: return ldexp(random_significand(seed), exponent + 25);
    default: return ldexp(random_significand(seed), random_exponent(seed, -150, 127));
    }
}

/// The product is often near underflow or overflow, or next to a power of two.
static inline void make_fma_case(uint64_t *seed, float operands[3]) {
    static const int ranges[][2] = {{-180, -100}, {100, 130}, {-298, 254}, {-30, 30}};
    static const float specials[] = {0, INFINITY, NAN, FLT_MIN, FLT_MAX, FLT_TRUE_MIN, 1};
    const int *range = ranges[random_below(seed, sizeof ranges / sizeof *ranges)];
    int exponent = random_exponent(seed, range[0], range[1]);
    int of_x = random_exponent(seed, exponent > -22 ? exponent - 127 : -149, exponent < -22 ? exponent + 149 : 127);
    double x = random_significand(seed), y = random_below(seed, 4) ? random_significand(seed) : 2 / x * (1 - 0x1p-25);
    operands[0] = (float)ldexp(x, of_x);
    operands[1] = (float)ldexp(y, exponent - of_x);
    operands[2] = (float)random_addend(seed, (double)operands[0] * operands[1], exponent);
    for (size_t i = 0; i < 3; i++)
        if (random_below(seed, 16) == 0)
            operands[i] = copysignf(specials[random_below(seed, sizeof specials / sizeof *specials)], operands[i]);
}

/// A result just under the least normal number may be flushed before it is rounded up.
static inline bool meets_subnormals(const float operands[3]) {
    float result = fmaf(operands[0], operands[1], operands[2]);
    for (size_t i = 0; i < 3; i++)
        if (fpclassify(operands[i]) == FP_SUBNORMAL) return true;
    return result != 0 && fabsf(result) <= FLT_MIN;
}

static inline void check_fma(const float operands[3], float got) {
    float wanted = fmaf(operands[0], operands[1], operands[2]);
    if (isnan(wanted) ? !isnan(got) : got != wanted || !signbit(got) != !signbit(wanted))
        ck_abort_msg("%a * %a + %a gives %a, not %a", operands[0], operands[1], operands[2], got, wanted);
}
