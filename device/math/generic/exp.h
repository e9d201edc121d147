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
HELPER bool stays_normal(doublings k) { return absolute(k.value) < -MIN_EXPONENT; }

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

/// Beyond this, the smaller of e^x and 1 is lost beside the larger.
#define EXP_DWARFS_ONE BY_WIDTH(21, 41)

/// e^x - 1 with about five more bits than the type has, where NEGLIGIBLE <= |x| <= EXP_DWARFS_ONE.
HELPER pair precise_expm1(real x) {
    doublings k = nearest_doublings(x, LOG2_E.high);
    real r = fused(k.value, -LN_2.high, x), r_low = k.value * -LN_2.low;
    pair square = exact_product(r, r);
    pair sum = ordered_sum(r, 0.5f * square.high);
    sum.low = fused(r * square.high, expm1_tail(r), fused(0.5f, square.low, sum.low));
    sum.low += fused(r_low, pair_round(sum), r_low);
    real power = power_of_two(k.integer);
    return pair_add(exact_sum(power, -1), pair_scale(sum, power));
}

INLINE real NAME(exp)(real x) {
    doublings k = nearest_doublings(x, LOG2_E.high);
    real r = fused(k.value, -LN_2.low, fused(k.value, -LN_2.high, x));
    return apply_doublings(fused(fused(exp_tail(r), r, 1), r, 1), k);
}

INLINE real NAME(exp2)(real x) {
    doublings k = nearest_doublings(x, 1);
    real r = x - k.value;
    return apply_doublings(fused(exp2_tail(r), r, 1), k);
}

real NAME(exp10)(real x) { return round_exponential(exp_of_pair(pair_times(LN_10, x))); }

real NAME(expm1)(real x) {
    if (absolute(x) < NEGLIGIBLE) return x;
    if (absolute(x) <= EXP_DWARFS_ONE) return precise_expm1(x).high;
    return x < 0 ? -1 : NAME(exp)(x);
}
