// Exact remainders, by long division with nearly a whole significand for each digit.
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

real NAME(fmod)(real x, real y) {
    if (has_no_remainder(x, y)) return NAN;
    if (magnitude_bits(x) < magnitude_bits(y)) return x;
    division result = divide(split(x), split(y));
    return with_sign(scale(result.rest, result.exponent), x);
}

real NAME(remquo)(real x, real y, int *quotient) {
    *quotient = 0;
    if (has_no_remainder(x, y)) return NAN;
    if (is_zero(x) || is_infinite(y)) return x;
    parts dividend = split(x), divisor = split(y);
    if (dividend.exponent < divisor.exponent - 1) return x;
    division result = divide(dividend, divisor);
    real twice = 2 * result.rest;
    if (twice > result.divisor || (twice == result.divisor && result.quotient % 2)) {
        result.rest -= result.divisor;
        result.quotient++;
    }
    int low_bits = (int)(result.quotient & INT_MAX);
    *quotient = has_sign(x) == has_sign(y) ? low_bits : -low_bits;
    return scale(has_sign(x) ? -result.rest : result.rest, result.exponent);
}

real NAME(remainder)(real x, real y) {
    int quotient;
    return NAME(remquo)(x, y, &quotient);
}
