// Exact remainders, in one step where the quotient is short, and else by long division with nearly a whole significand
// for each digit.
#pragma once

#include <limits.h>

#include "device/math/generic/real.h"

/// |x| = quotient * |y| + rest * 2^exponent, where |y| = divisor * 2^exponent and 0 <= rest < divisor.
typedef struct {
    real rest, divisor;
    int exponent;
    uint32_t quotient; ///< Its low bits.
} division;

/// x's exponent is at least y's less one.
HELPER division divide(parts x, parts y) {
    // Short enough that a digit found with a rounded reciprocal leaves |rest| < divisor, which the fma gives exactly.
    enum { DIGIT_BITS = PRECISION - 4 };
    real reciprocal = 1 / y.significand;
    real rest = x.significand;
    word quotient = 0;
    int bits_left = x.exponent - y.exponent;
    do {
        int bits = bits_left < DIGIT_BITS ? bits_left : DIGIT_BITS;
        rest *= power_of_two(bits);
        real rounded = fused(rest, reciprocal, ROUNDER);
        rest = fused(ROUNDER - rounded, y.significand, rest);
        quotient = (quotient << (bits > 0 ? bits : 0)) + (to_bits(rounded) - to_bits(ROUNDER));
        bits_left -= bits;
    } while (bits_left > 0);
    if (rest < 0) {
        rest += y.significand;
        quotient--;
    }
    return (division){rest, y.significand, y.exponent, (uint32_t)quotient};
}

HELPER bool has_no_remainder(real x, real y) { return !is_finite(x) || is_nan(y) || is_zero(y); }

RARE real any_fmod(real x, real y) {
    if (has_no_remainder(x, y)) return NAN;
    if (magnitude_bits(x) < magnitude_bits(y)) return x;
    division result = divide(split(x), split(y));
    return with_sign(scale(result.rest, result.exponent), x);
}

/// A remainder, with the quotient that remquo stores.
typedef struct {
    real rest;
    int quotient;
} nearest_division;

HELPER int signed_quotient(uint32_t quotient, real x, real y) {
    int low_bits = (int)(quotient & INT_MAX);
    return has_sign(x) == has_sign(y) ? low_bits : -low_bits;
}

RARE nearest_division any_remainder(real x, real y) {
    if (has_no_remainder(x, y)) return (nearest_division){NAN, 0};
    if (is_zero(x) || is_infinite(y)) return (nearest_division){x, 0};
    parts dividend = split(x), divisor = split(y);
    if (dividend.exponent < divisor.exponent - 1) return (nearest_division){x, 0};
    division result = divide(dividend, divisor);
    real twice = 2 * result.rest;
    if (twice > result.divisor || (twice == result.divisor && result.quotient % 2)) {
        result.rest -= result.divisor;
        result.quotient++;
    }
    return (nearest_division){scale(flip_sign(result.rest, to_bits(x)), result.exponent),
                              signed_quotient(result.quotient, x, y)};
}

/// |x| = count * |y| + rest, where the count is one of the two nearest. It holds only if `is_valid`.
typedef struct {
    real count, rest;
    uint32_t quotient; ///< The count's low bits.
    bool is_valid;
} short_division;

HELPER short_division divide_once(real x, real y) {
    real rounded = fused(absolute(x), moderate_reciprocal(absolute(y)), ROUNDER), count = rounded - ROUNDER;
    bool is_valid = is_sized(y, 0x1p-90f, 0x1p90f) && is_smaller(count, ROUNDER / 24);
    return (short_division){count, fused(-count, absolute(y), absolute(x)),
                            (uint32_t)(to_bits(rounded) - to_bits(ROUNDER)), is_valid};
}

INLINE real NAME(fmod)(real x, real y) {
    short_division step = divide_once(x, y);
    if (RARELY(!step.is_valid)) return any_fmod(x, y);
    return with_sign(fused(-(step.count - (has_sign(step.rest) ? 1 : 0)), absolute(y), absolute(x)), x);
}

INLINE real NAME(remquo)(real x, real y, int *quotient) {
    short_division step = divide_once(x, y);
    nearest_division result = {flip_sign(step.rest, to_bits(x)), signed_quotient(step.quotient, x, y)};
    if (RARELY(!step.is_valid || !(2 * absolute(step.rest) < absolute(y)))) result = any_remainder(x, y);
    *quotient = result.quotient;
    return result.rest;
}

INLINE real NAME(remainder)(real x, real y) {
    int quotient;
    return NAME(remquo)(x, y, &quotient);
}
