// Logarithms: x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), and log(1 + f) = 2 atanh(r/2), where
// r = f / (1 + f/2). That series is short, and needs neither a table nor, with a polynomial reciprocal, a division.
#pragma once

#include "device/math/generic/constants.h"

/// The number `2^k * (1 + f)`.
typedef struct {
    real k, f;
} log_argument;

HELPER log_argument reduce_for_log(word bits) {
    // sqrt(1/2), to the digits that a double's top 32 bits hold.
    parts number = split_bits(bits, 0x1.6a09ep-1f);
    return (log_argument){(real)number.exponent, number.significand - 1};
}

/// f / (1 + f/2).
HELPER pair log_ratio(real f) {
    real half = 0.5f * f;
    real reciprocal = reciprocal_estimate(f);
    real error = fused(-(1 + half), reciprocal, 1);
    reciprocal = fused(reciprocal, error, reciprocal);
    reciprocal = fused(reciprocal, error * error, reciprocal);
    real ratio = f * reciprocal;
    return (pair){ratio, fused(-ratio, half, f - ratio) * reciprocal};
}

/// log(1 + f) with about three more bits than the type has. The parts overlap.
HELPER pair log_near_one(real f) {
    pair r = log_ratio(f);
    real square = r.high * r.high;
    return (pair){r.high, fused(r.high * square, log_tail(square), r.low)};
}

/// log(2^k (1 + f)) with about thirteen more bits than the type has.
HELPER pair precise_log(log_argument x) {
    pair r = log_ratio(x.f);
    pair square = exact_product(r.high, r.high);
    pair cube = pair_times(square, r.high);

    // What multiplies r^3: 1/12 + r^2 tail.
    pair twelfth = pair_scale(THIRD, 0.25f);
    real tail = precise_log_tail(square.high);
    real factor = fused(square.high, tail, twelfth.high);
    real factor_low = fused(square.high, tail, twelfth.high - factor) + fused(square.low, tail, twelfth.low);

    real series = fused(cube.high, factor, r.high);
    real low = fused(cube.high, factor, r.high - series);
    low = fused(cube.high, factor_low, fused(cube.low, factor, low));
    // r.low enters through the derivative, 1 / (1 - r^2/4); the r^4 term is raised to stand for the later ones.
    real slope = fused(fused(square.high, 0x1.08p-4f, 0.25f), square.high, 1);
    low = fused(r.low, slope, low);

    real high = fused(x.k, LN_2.high, series);
    return (pair){high, (fused(x.k, LN_2.high, -high) + series) + fused(x.k, LN_2.low, low)};
}

/// log(x), where x.high is positive and finite. One copy serves the functions that are too large to inline.
static NOINLINE pair log_of_pair(pair x) {
    return pair_plus(precise_log(reduce_for_log(normalized_bits(x.high))), x.low == 0 ? 0 : x.low / x.high);
}

HELPER real add_log_of_power(real k, pair log) { return fused(k, LN_2.high, log.high + fused(k, LN_2.low, log.low)); }

HELPER real natural_log(log_argument x) {
#if REAL_WIDTH == 32
    // At this precision a polynomial in f itself is shorter.
    return fused(x.k, LN_2.high, x.f + fused(x.f * x.f, log1p_tail(x.f), x.k * LN_2.low));
#else
    return add_log_of_power(x.k, log_near_one(x.f));
#endif
}

HELPER real binary_log(log_argument x) {
    pair log = log_near_one(x.f);
    real high = fused(log.high, LOG2_E.high, x.k);
    real low = fused(log.high, LOG2_E.low, fused(log.high, LOG2_E.high, x.k - high));
    return high + fused(log.low, LOG2_E.high, low);
}

HELPER real decimal_log(log_argument x) {
    pair log = log_near_one(x.f);
    real low = fused(log.low, LOG10_E.high, fused(log.high, LOG10_E.low, x.k * LOG10_2.low));
    return fused(x.k, LOG10_2.high, fused(log.high, LOG10_E.high, low));
}

/// The logarithm, to any base, of what is not a positive finite number.
HELPER real special_log(real x) {
    if (is_zero(x)) return -INFINITY;
    return x > 0 ? x : NAN;
}

/// Stores the reduced form of x, or fails because x is for special_log.
HELPER bool try_reduce_for_log(real x, log_argument *reduced) {
    word bits = to_bits(x);
    if (RARELY(!is_positive_normal(x))) {
        if (bits == 0 || bits >= SMALLEST_NORMAL_BITS) return false;
        bits = normalized_bits(x);
    }
    *reduced = reduce_for_log(bits);
    return true;
}

INLINE real NAME(log)(real x) {
    log_argument reduced;
    return try_reduce_for_log(x, &reduced) ? natural_log(reduced) : special_log(x);
}

INLINE real NAME(log2)(real x) {
    log_argument reduced;
    return try_reduce_for_log(x, &reduced) ? binary_log(reduced) : special_log(x);
}

real NAME(log10)(real x) {
    log_argument reduced;
    return try_reduce_for_log(x, &reduced) ? decimal_log(reduced) : special_log(x);
}

real NAME(log1p)(real x) {
    if (absolute(x) < NEGLIGIBLE) return x;
    pair sum = x > 1 ? ordered_sum(x, 1) : ordered_sum(1, x);
    if (!is_positive_normal(sum.high)) return special_log(sum.high);
    log_argument reduced = reduce_for_log(to_bits(sum.high));
    // Near zero, x is itself the reduced argument, and nothing was lost in the sum.
    pair log = log_near_one(reduced.k == 0 ? x : reduced.f);
    if (reduced.k != 0) log.low += sum.low / sum.high;
    return add_log_of_power(reduced.k, log);
}
