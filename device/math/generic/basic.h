// The functions that round, compare, take apart and put together. All are exact, or rounded once.
#pragma once

#include <limits.h>

#include "device/math/generic/real.h"

INLINE real NAME(fabs)(real x) { return absolute(x); }
INLINE real NAME(copysign)(real magnitude, real sign) { return with_sign(magnitude, sign); }
INLINE real NAME(sqrt)(real x) { return square_root(x); }
INLINE real NAME(fma)(real x, real y, real z) { return fused(x, y, z); }
INLINE real NAME(floor)(real x) { return NAME(__builtin_floor)(x); }
INLINE real NAME(ceil)(real x) { return NAME(__builtin_ceil)(x); }
INLINE real NAME(trunc)(real x) { return whole_part(x); }
INLINE real NAME(rint)(real x) { return nearest_whole(x); }
INLINE real NAME(nearbyint)(real x) { return nearest_whole(x); }

/// A full half would carry the number just below 1/2 up to 1.
HELPER real add_half(real x) { return x + with_sign(from_bits(to_bits(0.5f) - 1), x); }

INLINE real NAME(round)(real x) { return whole_part(add_half(x)); }

/// Truncates `rounded`, which is x wherever that is large. Targets disagree on a conversion that overflows, so none is
/// left to them.
HELPER long to_long(real x, real rounded) { return is_smaller(x, 0x1p63f) ? (long)rounded : LONG_MIN; }

INLINE long NAME(lrint)(real x) { return to_long(x, nearest_whole(x)); }
INLINE long NAME(lround)(real x) { return to_long(x, add_half(x)); }
INLINE long long NAME(llrint)(real x) { return NAME(lrint)(x); }
INLINE long long NAME(llround)(real x) { return NAME(lround)(x); }

// Equal numbers differ at most in the sign of a zero, which the bitwise operation settles.
INLINE real NAME(fmin)(real x, real y) {
    real least = x < y || is_nan(y) ? x : y;
    return x == y ? from_bits(to_bits(x) | to_bits(y)) : least;
}

INLINE real NAME(fmax)(real x, real y) {
    real most = x > y || is_nan(y) ? x : y;
    return x == y ? from_bits(to_bits(x) & to_bits(y)) : most;
}

INLINE real NAME(fdim)(real x, real y) { return x <= y ? 0 : x - y; }

INLINE real NAME(nan)(const char *tag) {
    (void)tag;
    return NAN;
}

INLINE real NAME(modf)(real x, real *whole) {
    *whole = whole_part(x);
    return with_sign(is_infinite(x) ? 0 : x - whole_part(x), x);
}

RARE parts any_fraction(real x) {
    if (!is_finite_nonzero(x)) return (parts){x, 0};
    parts number = split_bits(normalized_bits(x), 0.5f);
    return (parts){with_sign(number.significand, x), number.exponent};
}

HELPER int normal_exponent(real x) { return (int)(magnitude_top(x) >> TOP_FRACTION_BITS) - MAX_EXPONENT; }

INLINE real NAME(frexp)(real x, int *exponent) {
    parts number = {from_bits((to_bits(x) & ~INFINITY_BITS) | to_bits(0.5f)), normal_exponent(x) + 1};
    if (RARELY(!is_normal(x))) number = any_fraction(x);
    *exponent = number.exponent;
    return number.significand;
}

RARE int any_ilogb(real x) {
    if (is_finite_nonzero(x)) return split(x).exponent;
    if (is_nan(x)) return FP_ILOGBNAN;
    return is_infinite(x) ? INT_MAX : FP_ILOGB0; // NOLINT(bugprone-branch-clone): C names them apart.
}

INLINE int NAME(ilogb)(real x) { return RARELY(!is_normal(x)) ? any_ilogb(x) : normal_exponent(x); }

RARE real any_logb(real x) {
    if (is_finite_nonzero(x)) return (real)split(x).exponent;
    return is_zero(x) ? -INFINITY : x * x;
}

INLINE real NAME(logb)(real x) { return RARELY(!is_normal(x)) ? any_logb(x) : (real)normal_exponent(x); }

HELPER int clamp_exponent(long exponent, int limit) {
    if (exponent > limit) return limit;
    return exponent < -limit ? -limit : (int)exponent;
}

RARE real scale_far(real x, long exponent) {
    if (!is_finite_nonzero(x)) return x;
    parts number = split(x);
    int total = number.exponent + clamp_exponent(exponent, 4 * MAX_EXPONENT);
    return scale(with_sign(number.significand, x), clamp_exponent(total, MAX_EXPONENT + 2 * PRECISION));
}

INLINE real NAME(scalbn)(real x, int exponent) {
    if (RARELY(exponent < MIN_EXPONENT || exponent > MAX_EXPONENT)) return scale_far(x, exponent);
    return x * power_of_two(exponent);
}

INLINE real NAME(scalbln)(real x, long exponent) {
    if (RARELY(exponent < MIN_EXPONENT || exponent > MAX_EXPONENT)) return scale_far(x, exponent);
    return x * power_of_two((int)exponent);
}

INLINE real NAME(ldexp)(real x, int exponent) { return NAME(scalbn)(x, exponent); }

HELPER real neighbor(real x, bool upward) {
    if (is_zero(x)) return from_bits(upward ? 1 : SIGN_BIT | 1);
    return from_bits(upward == has_sign(x) ? to_bits(x) - 1 : to_bits(x) + 1);
}

/// An integer that sorts as x does, subnormals included.
HELPER signed_word rank(real x) { return has_sign(x) ? -(signed_word)magnitude_bits(x) : (signed_word)to_bits(x); }

RARE real any_next(real x, real toward) {
    if (is_nan(x) || is_nan(toward)) return x + toward;
    return rank(x) == rank(toward) ? toward : neighbor(x, rank(x) < rank(toward));
}

INLINE real NAME(nextafter)(real x, real toward) {
    if (RARELY(!(absolute(x) >= from_bits(SMALLEST_NORMAL_BITS)) || !(x < toward || x > toward)))
        return any_next(x, toward);
    return from_bits(to_bits(x) + ((x < toward) == has_sign(x) ? (word)-1 : 1));
}

real NAME(nexttoward)(real x, long double toward) {
    if (x < toward || x > toward) return neighbor(x, x < toward);
    return is_nan(x) ? x : (real)toward;
}
