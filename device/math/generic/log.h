// Logarithms: x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), and log(1 + f) = 2 atanh(r/2), where
// r = f / (1 + f/2). That series is short, and needs neither a table nor, with a polynomial reciprocal, a division.
#pragma once

#include "device/math/generic/constants.h"

/// The number `2^k * (1 + f)`.
typedef struct {
    real k, f;
} log_argument;

/// sqrt(1/2), rounded up.
#define LEAST_LOG_SIGNIFICAND BY_WIDTH(0x1.6a09e8p-1f, 0x1.6a09e667f3bcdp-1)

HELPER log_argument reduce_for_log(word bits) {
    parts number = split_bits(bits, LEAST_LOG_SIGNIFICAND);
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
#if REAL_WIDTH == 32
    // At this precision a polynomial in f itself is shorter.
    pair quadratic = fused_pair(-0.5f * f, f, f);
    return (pair){quadratic.high, fused(f * f * f, log1p_cubic_tail(f), quadratic.low)};
#else
    pair r = log_ratio(f);
    real square = r.high * r.high;
    return (pair){r.high, fused(r.high * square, log_tail(square), r.low)};
#endif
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

HELPER real add_log_of_power(real k, pair log) {
    return fused(k, SHORT_LN_2.high, log.high + fused(k, SHORT_LN_2.low, log.low));
}

/// The logarithm of a pair that is at least 1, and far from overflow. The low part is no more than an ulp or two.
HELPER real rounded_log_of_pair(pair x) {
    parts number = split_bits(to_bits(x.high), LEAST_LOG_SIGNIFICAND);
    real f = number.significand - 1;
    pair log = log_near_one(f);
    log.low = fused(x.low * power_of_two(-number.exponent), fused(log_slope_tail(f), f, 1), log.low);
    return add_log_of_power((real)number.exponent, log);
}

/// Reduces any number. Where it is not positive and finite, k is its logarithm to every base, and f is zero.
/// The rare cases are not a call, so that a CPU can vectorize the whole.
HELPER log_argument reduce_any_for_log(real x) {
    log_argument reduced = reduce_for_log(to_bits(x));
    if (RARELY(!is_positive_normal(x))) {
        if (to_bits(x) - 1 < SMALLEST_NORMAL_BITS) return reduce_for_log(normalized_bits(x));
        return (log_argument){is_zero(x) ? -INFINITY : x > 0 ? x : NAN, 0};
    }
    return reduced;
}

INLINE real NAME(log)(real x) {
    log_argument reduced = reduce_any_for_log(x);
#if REAL_WIDTH == 32
    real k = reduced.k, f = reduced.f;
    return fused(k, SHORT_LN_2.high, f + fused(f * f, log1p_tail(f), k * SHORT_LN_2.low));
#else
    return add_log_of_power(reduced.k, log_near_one(reduced.f));
#endif
}

INLINE real NAME(log2)(real x) {
    log_argument reduced = reduce_any_for_log(x);
    pair log = log_near_one(reduced.f);
    return reduced.k + fused(log.high, LOG2_E.high, fused(log.high, LOG2_E.low, log.low * LOG2_E.high));
}

INLINE real NAME(log10)(real x) {
    log_argument reduced = reduce_any_for_log(x);
    pair log = log_near_one(reduced.f);
    real low = fused(log.low, LOG10_E.high, fused(log.high, LOG10_E.low, reduced.k * SHORT_LOG10_2.low));
    return fused(reduced.k, SHORT_LOG10_2.high, fused(log.high, LOG10_E.high, low));
}

RARE real rare_log(real x) { return NAME(log)(x); }

INLINE real NAME(log1p)(real x) {
    real sum = 1 + x;
    if (RARELY(!is_between(sum, 0x1p-60f, 0x1p60f))) return rare_log(sum);
    // f = (1 + x) / 2^k - 1 comes from x itself. It is exact but for x just below 1/2, where 1 / (1 + f) is about 11/8.
    int k = split_bits(to_bits(sum), LEAST_LOG_SIGNIFICAND).exponent;
    real power = power_of_two(-k);
    pair f = fused_pair(x, power, power - 1);
    pair log = log_near_one(f.high);
    log.low = fused(f.low, 1.375f, log.low);
    return with_sign(add_log_of_power((real)k, log), x);
}
