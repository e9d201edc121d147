// pow, cbrt and hypot.
#pragma once

#include "device/math/generic/exp.h"
#include "device/math/generic/log.h"

/// x^y, from the normalized encoding of a positive x.
HELPER exponential positive_power(word x_bits, real y) {
    return exp_of_pair(pair_times(precise_log(reduce_for_log(x_bits)), y));
}

static NOINLINE real any_power(real x, real y) {
    if (is_zero(y) || x == 1) return 1;
    if (is_nan(x) || is_nan(y)) return x + y;
    real size;
    if (!is_finite_nonzero(x)) {
        size = is_zero(x) == has_sign(y) ? INFINITY : 0;
    } else {
        if (has_sign(x) && !is_whole(y)) return NAN;
        size = x == -1 ? 1 : round_exponential(positive_power(normalized_bits(x), y));
    }
    return is_odd(y) ? with_sign(size, x) : size;
}

INLINE real NAME(pow)(real x, real y) {
    exponential power = positive_power(to_bits(x), y);
    if (RARELY(!is_positive_normal(x) || !stays_normal(power.exponent))) return any_power(x, y);
    return add_to_exponent(to_bits(pair_round(power.significand)), power.exponent.integer);
}

real NAME(cbrt)(real x) {
    if (!is_finite_nonzero(x)) return x;
    parts number = split(x);
    // The offset makes the division round down.
    int root_exponent = (number.exponent + 3 * MAX_EXPONENT) / 3 - MAX_EXPONENT;
    int left_over = number.exponent - 3 * root_exponent;
    real cube = number.significand * power_of_two(left_over);

    // Newton's method for the reciprocal root needs no division.
    real inverse = inverse_cbrt_estimate(number.significand);
    if (left_over > 0) inverse *= left_over == 1 ? CBRT_HALF : CBRT_HALF * CBRT_HALF;
    if (REAL_WIDTH == 64) inverse = fused(fused(-cube * inverse, inverse * inverse, 1), inverse * THIRD.high, inverse);

    real inverse_square = inverse * inverse;
    real root = cube * inverse_square;
    pair square = exact_product(root, root);
    real residual = fused(-square.low, root, fused(-square.high, root, cube));
    return with_sign(fused(residual, inverse_square * THIRD.high, root) * power_of_two(root_exponent), x);
}

real NAME(hypot)(real x, real y) {
    if (is_infinite(x) || is_infinite(y)) return INFINITY;
    if (is_nan(x) || is_nan(y)) return x + y;
    bool x_is_longer = magnitude_bits(x) > magnitude_bits(y);
    real longer = absolute(x_is_longer ? x : y), shorter = x_is_longer ? y : x;
    if (is_zero(shorter)) return longer;
    parts a = split(longer), b = split(shorter);
    if (a.exponent - b.exponent > PRECISION / 2 + 2) return longer;
    real side = b.significand * power_of_two(b.exponent - a.exponent);
    pair sum = pair_add(exact_product(a.significand, a.significand), exact_product(side, side));
    return scale(pair_round(pair_square_root(sum)), a.exponent);
}
