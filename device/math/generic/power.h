// pow, cbrt, rsqrt and hypot.
#pragma once

#include "device/math/generic/exp.h"
#include "device/math/generic/log.h"

/// x^y, from the normalized encoding of a positive x.
HELPER exponential positive_power(word x_bits, real y) {
    return exp_of_pair(pair_times(precise_log(reduce_for_log(x_bits)), y));
}

RARE real any_power(real x, real y) {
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

/// A square is a product. That is so for any call, so that one with a constant 2 has the same bits and is only that.
INLINE real NAME(pow)(real x, real y) {
    exponential power = positive_power(to_bits(x), y);
    if (RARELY((y == 2) | !is_positive_normal(x) | !stays_normal(power.exponent)))
        return y == 2 ? x * x : any_power(x, y);
    return add_to_exponent(to_bits(pair_round(power.significand)), power.exponent.integer);
}

// An encoding is roughly a logarithm, so dividing it gives a root to within a few percent. A polynomial in the error of
// that guess corrects it, and Newton's method for the reciprocal root then needs no division.

/// Tiny numbers are multiplied by 2^LIFT, whose square and cube roots are exact, so that their residuals are normal.
enum { LIFT = BY_WIDTH(96, 192) };

HELPER real lift(real x) { return with_sign(add_to_exponent(normalized_bits(x), LIFT), x); }

HELPER real cube_root(real x) {
    real size = absolute(x), inverse = from_top(top_of(to_bits(1)) / 3 * 4 - magnitude_top(x) / 3);
    inverse *= cbrt_correction(fused(size * inverse, inverse * inverse, -1));
    if (REAL_WIDTH == 64) inverse = fused(fused(-size * inverse, inverse * inverse, 1), inverse * THIRD.high, inverse);
    real inverse_square = inverse * inverse, root = x * inverse_square;
    return fused(fused(-root * root, root, x), inverse_square * THIRD.high, root);
}

RARE real any_cube_root(real x) { return is_finite_nonzero(x) ? cube_root(lift(x)) * power_of_two(-LIFT / 3) : x; }

INLINE real NAME(cbrt)(real x) {
    return RARELY(!is_sized(x, BY_WIDTH(0x1p-64f, 0x1p-900), INFINITY)) ? any_cube_root(x) : cube_root(x);
}

HELPER real reciprocal_root(real x) {
    real inverse = from_top(top_of(to_bits(1)) / 2 * 3 - top_of(to_bits(x)) / 2);
    inverse *= rsqrt_correction(fused(x * inverse, inverse, -1));
    if (REAL_WIDTH == 64) inverse = fused(fused(-x * inverse, inverse, 1), 0.5f * inverse, inverse);
    pair root = exact_product(x, inverse);
    return fused(fused(-root.low, inverse, fused(-root.high, inverse, 1)), 0.5f * inverse, inverse);
}

RARE real any_reciprocal_root(real x) {
    if (is_zero(x)) return with_sign(INFINITY, x);
    if (has_sign(x) || is_nan(x)) return NAN;
    return is_infinite(x) ? 0 : reciprocal_root(lift(x)) * power_of_two(LIFT / 2);
}

INLINE real NAME(rsqrt)(real x) { return RARELY(!is_positive_normal(x)) ? any_reciprocal_root(x) : reciprocal_root(x); }

/// x^2 + y^2 with only one of its two roundings. The addend keeps a subnormal square from deciding a tie.
HELPER pair sum_of_squares(real x, real y) {
    real square = fused(y, y, BY_WIDTH(0x1p-100f, 0x1p-900));
    return (pair){fused(x, x, square), fused(y, y, -square)};
}

HELPER real root_of_sum(pair sum) {
    real root = moderate_root(sum.high);
    return fused(fused(-root, root, sum.high) + sum.low, rough_quotient(0.5f, root), root);
}

RARE real any_hypot(real x, real y) {
    if (is_infinite(x) || is_infinite(y)) return INFINITY;
    if (is_nan(x) || is_nan(y)) return x + y;
    bool x_is_longer = magnitude_bits(x) > magnitude_bits(y);
    real longer = absolute(x_is_longer ? x : y), shorter = x_is_longer ? y : x;
    if (is_zero(shorter)) return longer;
    parts a = split(longer), b = split(shorter);
    if (a.exponent - b.exponent > PRECISION / 2 + 2) return longer;
    real side = b.significand * power_of_two(b.exponent - a.exponent);
    return scale(root_of_sum(sum_of_squares(a.significand, side)), a.exponent);
}

INLINE real NAME(hypot)(real x, real y) {
    pair sum = sum_of_squares(x, y);
    if (RARELY(!is_between(sum.high, BY_WIDTH(0x1p-40f, 0x1p-700), BY_WIDTH(0x1p90f, 0x1p1000))))
        return any_hypot(x, y);
    return root_of_sum(sum);
}
