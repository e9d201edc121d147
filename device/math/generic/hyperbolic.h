// The hyperbolic functions and their inverses. The first three come from the addition formulas, at a multiple of log(2)
// where the functions' values are sums of powers of two.
#pragma once

#include "device/math/generic/exp.h"
#include "device/math/generic/log.h"

/// e^|x| / 2, which is finite for some x where e^|x| is not.
RARE real half_exp(real x) {
    exponential power = exp_of_pair(to_pair(absolute(x)));
    power.exponent = (doublings){power.exponent.value - 1, (int)((unsigned)power.exponent.integer - 1)};
    return round_exponential(power);
}

/// Below this, e^-x / 2 is a normal number.
#define BOTH_POWERS_NORMAL BY_WIDTH(86, 704)

/// (e^x + sign e^-x) / 2 = even cosh(r) + odd sinh(r), where x = k log(2) + r is not negative.
HELPER real mean_of_powers(real x, real sign) {
    doublings k = nearest_doublings(x, LOG2_E.high);
    real r_high = fused(k.value, -LN_2.high, x), r_low = k.value * -LN_2.low, r = r_high + r_low, square = r * r;
    real rising = power_of_two(k.integer - 1), falling = sign * power_of_two(-k.integer - 1);
    pair even = ordered_sum(rising, falling);
    real odd = rising - falling;
    pair linear = fused_pair(odd, r_high, even.high);
    real low = fused(odd, fused(r * square, sinh_tail(square), r_low), linear.low + even.low);
    return linear.high + fused(even.high * square, cosh_tail(square), low);
}

INLINE real NAME(sinh)(real x) {
    return with_sign(RARELY(!is_smaller(x, BOTH_POWERS_NORMAL)) ? half_exp(x) : mean_of_powers(absolute(x), -1), x);
}

INLINE real NAME(cosh)(real x) {
    return RARELY(!is_smaller(x, BOTH_POWERS_NORMAL)) ? half_exp(x) : mean_of_powers(absolute(x), 1);
}

/// Beyond this, tanh rounds to 1.
#define TANH_SATURATES BY_WIDTH(9.125f, 19.125)

/// (minus + plus t) / (plus + minus t), where |x| = k log(2)/2 + r, t = tanh(r), and the others are 1 -+ 2^-k.
INLINE real NAME(tanh)(real x) {
    real size = at_most(absolute(x), TANH_SATURATES);
    doublings k = nearest_doublings(size, 2 * LOG2_E.high);
    real r = fused(k.value, -0.5f * LN_2.high, size), square = r * r;
    real t_low = fused(r * square, tanh_tail(square), k.value * (-0.5f * LN_2.low)), t = r + t_low;
    // Their difference is exact even where the sum with 1 is not.
    real power = power_of_two((int)-(unsigned)k.integer), plus = 1 + power, minus = fused(-2, power, plus);

    // A quotient of ten bits leaves a remainder whose two coefficients are exact.
    real reciprocal = moderate_reciprocal(fused(minus, t, plus)), rounder = ROUNDER * 0x1p-10f;
    real quotient = fused(fused(plus, t, minus), reciprocal, rounder) - rounder;
    real slope = fused(-quotient, minus, plus);
    real rest = fused(slope, t_low, fused(slope, r, fused(-quotient, plus, minus)));
    return with_sign(fused(rest, reciprocal, quotient), x);
}

/// Beyond this, 1 is lost beside x^2.
#define AREA_EXTREME BY_WIDTH(0x1p12f, 0x1p26)

/// log(2x + offset / 2x), which is asinh(x) or acosh(x) for a large x, as the offset is 1 or -1.
RARE real far_area(real x, real offset) {
    if (!is_finite(x)) return x;
    pair log = log_of_pair(to_pair(x));
    if (x < 1 / NEGLIGIBLE) log.low += 0.25f * offset / (x * x);
    return pair_add(log, LN_2).high;
}

/// log(sum + root_low), where `residual` is what the root's square falls short by.
HELPER real area_log(pair sum, real root, real residual) {
    return rounded_log_of_pair((pair){sum.high, fused(residual, rough_quotient(0.5f, root), sum.low)});
}

INLINE real NAME(asinh)(real x) {
    real size = absolute(x);
    if (RARELY(!is_smaller(x, AREA_EXTREME))) return with_sign(far_area(size, 1), x);
    pair square = fused_pair(x, x, 1);
    real root = moderate_root(square.high);
    real area = area_log(ordered_sum(root, size), root, fused(-root, root, square.high) + square.low);
    return with_sign(is_smaller(x, 2 * NEGLIGIBLE_SQUARED) ? x : area, x);
}

INLINE real NAME(acosh)(real x) {
    if (RARELY(!is_between(x, 1, AREA_EXTREME))) return far_area(x >= 1 ? x : NAN, -1);
    pair square = exact_product(x, x);
    real root = moderate_root(fused(x, x, -1));
    return area_log(ordered_sum(x, root), root, fused(-root, root, square.high - 1) + square.low);
}

RARE real atanh_near_pole(real size) { return size <= 1 ? 0.5f * NAME(log1p)(2 * size / (1 - size)) : NAN; }

/// k log(2)/2 + atanh(z), where z = (plus |x| - minus) / (plus - minus |x|), and those are 2^k +- 1.
INLINE real NAME(atanh)(real x) {
    real size = absolute(x);
    if (RARELY(!is_smaller(x, 1 - 0x1p-20f))) return with_sign(atanh_near_pole(size), x);
    // An encoding is roughly a logarithm. k is 0 up to 1/4, which keeps the dividend exact.
    uint32_t difference = top_of(to_bits(1 + size)) - top_of(to_bits(1 - size));
    int doubled = (int)((difference + (1u << (TOP_FRACTION_BITS - 2)) - 2) >> TOP_FRACTION_BITS);
    real k = (real)doubled, plus = power_of_two(doubled) + 1, minus = plus - 2;
    real dividend = fused(plus, size, -minus), divisor = fused(-minus, size, plus);
    real reciprocal = moderate_reciprocal(divisor), z = dividend * reciprocal, square = z * z;
    pair linear = ordered_sum(k * (0.5f * SHORT_LN_2.high), z);
    real low = fused(fused(-z, divisor, dividend), reciprocal, fused(k, 0.5f * SHORT_LN_2.low, linear.low));
    return with_sign(linear.high + fused(z * square, atanh_tail(square), low), x);
}
