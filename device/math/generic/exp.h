// Exponentials: e^x = 2^k e^r, where k is the integer nearest x / log(2), and a polynomial gives e^r.
#pragma once

#include "device/math/generic/constants.h"

/// The k above, in both forms. `integer` has a meaning only where `value` is small.
typedef struct {
    real value;
    int integer;
} doublings;

HELPER doublings nearest_doublings(real x, real log2_base) {
    real rounded = fused(x, log2_base, ROUNDER);
    return (doublings){rounded - ROUNDER, (int)(to_bits(rounded) - to_bits(ROUNDER))};
}

/// Whether a number between 1/2 and 2 is still normal after these doublings.
HELPER bool stays_normal(doublings k) { return is_smaller(k.value, -MIN_EXPONENT); }

/// x * 2^k for any k. x is between 1/2 and 2, or is ignored because k is out of all range.
/// The rare cases are not a call, so that a CPU can vectorize the whole.
HELPER real apply_doublings(real x, doublings k) {
    if (RARELY(!stays_normal(k))) {
        if (absolute(k.value) < MAX_EXPONENT + 2 * PRECISION) return scale(x, k.integer);
        return k.value < 0 ? 0 : k.value + INFINITY;
    }
    return add_to_exponent(to_bits(x), k.integer);
}

/// The number `significand * 2^exponent`, which may be beyond the type's range.
typedef struct {
    pair significand;
    doublings exponent;
} exponential;

/// e^x with about three more bits than the type has. The significand's parts overlap.
HELPER exponential exp_of_pair(pair x) {
    doublings k = nearest_doublings(x.high, LOG2_E.high);
    pair reduced = {fused(k.value, -LN_2.high, x.high), fused(k.value, -LN_2.low, x.low)};
    real r = pair_round(reduced);
    pair linear = ordered_sum(1, reduced.high);
    return (exponential){{linear.high, fused(r * r, exp_tail(r), linear.low + reduced.low)}, k};
}

HELPER real round_exponential(exponential power) {
    return apply_doublings(pair_round(power.significand), power.exponent);
}

/// e^r 2^k.
HELPER real reduced_exp(real r, doublings k) { return apply_doublings(fused(fused(exp_tail(r), r, 1), r, 1), k); }

INLINE real NAME(exp)(real x) {
    doublings k = nearest_doublings(x, LOG2_E.high);
    return reduced_exp(fused(k.value, -LN_2.low, fused(k.value, -LN_2.high, x)), k);
}

INLINE real NAME(exp2)(real x) {
    doublings k = nearest_doublings(x, 1);
    real r = x - k.value;
    return apply_doublings(fused(exp2_tail(r), r, 1), k);
}

INLINE real NAME(exp10)(real x) {
    doublings k = nearest_doublings(x, LOG2_10);
    real decades = fused(k.value, -LOG10_2.high, x); // Exact.
    return reduced_exp(fused(decades, LN_10.high, fused(decades, LN_10.low, k.value * (-LOG10_2.low * LN_10.high))), k);
}

RARE real far_expm1(real x) {
    if (!(x > 0)) return NAME(exp)(x) - 1;
    exponential power = exp_of_pair(to_pair(x));
    if (power.exponent.value < 2 * PRECISION) power.significand.low -= power_of_two(-power.exponent.integer);
    return round_exponential(power);
}

/// (2^k - 1) + 2^k (r + r^2/2 + ...), as long as the first term is exact.
INLINE real NAME(expm1)(real x) {
    if (RARELY(!is_smaller(x, BY_WIDTH(16, 36)))) return far_expm1(x);
    doublings k = nearest_doublings(x, LOG2_E.high);
    real r = fused(k.value, -LN_2.high, x), r_low = k.value * -LN_2.low;
    real power = power_of_two(k.integer), square = power * r * r;
    pair linear = fused_pair(power, r, power - 1);
    real tail = fused(expm1_tail(r), r, 0.5f);
    // r_low enters through the derivative, which is the result plus 1. A float's is small enough for a rough one.
    real slope = 1 + (REAL_WIDTH == 32 ? linear.high : fused(square, tail, linear.high));
    return with_sign(linear.high + fused(square, tail, fused(r_low, slope, linear.low)), x);
}
