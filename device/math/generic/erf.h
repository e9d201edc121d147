// erf and erfc: a series for erf near zero, and elsewhere Shepherd and Laframboise's form of erfc, whose one
// polynomial reaches to infinity.
#pragma once

#include "device/math/generic/exp.h"

/// Beyond this, erfc is too small for the type.
#define ERFC_VANISHES BY_WIDTH(10.2f, 27.5)
/// Beyond this, erfc is lost beside 1.
#define ERF_SATURATES BY_WIDTH(4, 6)

/// erf(x) / x, where |x| <= 1/2.
HELPER pair erf_slope(real x) {
    return ordered_sum(TWO_OVER_SQRT_PI.high, fused(x * x, erf_tail(x * x), TWO_OVER_SQRT_PI.low));
}

/// erfc(x), where 1/2 <= x <= ERFC_VANISHES. The significand is between 1/100 and 1.
static NOINLINE exponential outer_erfc(real x) {
    real ratio = pair_round(pair_divide(exact_sum(x, -3), exact_sum(x, 3)));
    pair factor = pair_divide(ordered_sum(1, erfc_tail(ratio)), ordered_sum(2 * x, 1));
    exponential power = exp_of_pair(exact_product(-x, x));
    power.significand = pair_multiply(ordered_sum(power.significand.high, power.significand.low), factor);
    return power;
}

/// whole - erfc(x), where x >= 1/2.
HELPER real subtract_erfc(real whole, real x) {
    if (x > ERF_SATURATES) return whole;
    exponential erfc = outer_erfc(x);
    return pair_plus(pair_scale(erfc.significand, -power_of_two(erfc.exponent.integer)), whole).high;
}

real NAME(erf)(real x) {
    if (is_zero(x) || is_nan(x)) return x;
    if (absolute(x) >= 0.5f) return with_sign(subtract_erfc(1, absolute(x)), x);
    // Scaled, so that the product's low part is normal.
    parts number = split(x);
    return with_sign(scale(pair_round(pair_times(erf_slope(x), number.significand)), number.exponent), x);
}

real NAME(erfc)(real x) {
    if (x <= -0.5f) return subtract_erfc(2, -x);
    if (!(x >= 0.5f)) return pair_plus(pair_times(erf_slope(x), -x), 1).high;
    if (x > ERFC_VANISHES) return 0;
    exponential erfc = outer_erfc(x);
    return scale(pair_round(erfc.significand), erfc.exponent.integer);
}
