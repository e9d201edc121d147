// erf and erfc. Each evaluates all of its polynomials and then selects, so that a warp's lanes stay together.
#pragma once

#include "device/math/generic/exp.h"

/// Beyond this, erfc is too small for the type.
#define ERFC_VANISHES BY_WIDTH(10.25f, 27.5)
/// Beyond this, erfc is lost beside 1.
#define ERF_SATURATES BY_WIDTH(4, 6)

/// Away from zero, erfc is only needed to an absolute error. Its square root takes a shorter polynomial than itself.
INLINE real NAME(erf)(real x) {
    real near = fused(x, erf_tail(x * x), x);
    real root = erfc_root(at_most(absolute(x), ERF_SATURATES) - 1);
    return is_smaller(x, 0.875f) ? near : with_sign(fused(-root, root, 1), x);
}

/// e^(-x^2) / erfc(x), for x from 0 to ERFC_VANISHES. It is so near 1 + 3x/2 that the polynomial's errors count little.
HELPER pair erfc_divisor(real x) {
    real reciprocal = moderate_reciprocal(x + 3), ratio = (x - 3) * reciprocal;
    if (REAL_WIDTH == 64) ratio = fused(fused(-ratio, x, fused(-ratio, 3, x - 3)), reciprocal, ratio);
    real tail = erfc_tail(ratio);
    real high = fused(x, 1.5f + tail, 1);
    return (pair){high, fused(x, tail, fused(x, 1.5f, 1 - high))};
}

INLINE real NAME(erfc)(real x) {
    real size = at_most(absolute(x), ERFC_VANISHES);
    pair divisor = erfc_divisor(size), exponent = exact_product(-size, size);

    // The exponential is 2^k (power.high + power.low) (1 + r_low).
    doublings k = nearest_doublings(exponent.high, LOG2_E.high);
    real r = fused(k.value, -LN_2.high, exponent.high), r_low = fused(k.value, -LN_2.low, exponent.low);
    pair power = ordered_sum(1, r);
    power.low = fused(r * r, exp_tail(r), power.low);

    real reciprocal = moderate_reciprocal(divisor.high), quotient = pair_round(power) * reciprocal;
    real rest = fused(-quotient, divisor.low, fused(-quotient, divisor.high, power.high) + power.low);
    quotient += fused(rest, reciprocal, quotient * r_low);

    // In two steps, of which only the second can underflow.
    enum { HEADROOM = 80 };
    real result = quotient * power_of_two((int)((unsigned)k.integer + HEADROOM)) * power_of_two(-HEADROOM);
    return has_sign(x) ? 2 - result : result;
}
