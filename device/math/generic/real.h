// The floating-point type being compiled, its encoding, and the operations that every target does exactly.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "device/attributes.h"
#include "device/math/moderate.h"

#if REAL_WIDTH == 32
typedef float real;
typedef uint32_t word;
typedef int32_t signed_word;
enum { PRECISION = 24, MAX_EXPONENT = 127 };
#define NAME(function) function##f
#define NAME_R(function) function##f_r
#define BY_WIDTH(for_float, for_double) (for_float)
#elif REAL_WIDTH == 64
typedef double real;
typedef uint64_t word;
typedef int64_t signed_word;
enum { PRECISION = 53, MAX_EXPONENT = 1023 };
#define NAME(function) function
#define NAME_R(function) function##_r
#define BY_WIDTH(for_float, for_double) (for_double)
#else
#error "REAL_WIDTH must be 32 or 64"
#endif

enum { FRACTION_BITS = PRECISION - 1, MIN_EXPONENT = 1 - MAX_EXPONENT };

#define SIGN_BIT ((word)1 << (REAL_WIDTH - 1))
#define SMALLEST_NORMAL_BITS ((word)1 << FRACTION_BITS)
#define INFINITY_BITS (SIGN_BIT - SMALLEST_NORMAL_BITS)

/// Adding this to a much smaller number rounds it to an integer, which is left in the low bits of the sum.
#define ROUNDER ((real)((word)3 << (FRACTION_BITS - 1)))
/// Below this, x is lost beside 1.
#define NEGLIGIBLE BY_WIDTH(0x1p-26f, 0x1p-55)
/// Below this, x * x is lost beside 1.
#define NEGLIGIBLE_SQUARED BY_WIDTH(0x1p-13f, 0x1p-28)

#define HELPER static inline INLINE
/// For the arguments that a function's short path leaves out.
#define RARE static NOINLINE
#define RARELY(condition) __builtin_expect(condition, 0)

HELPER real fused(real x, real y, real z) {
#ifdef MAY_ROUND_TWICE
#pragma clang fp reassociate(on) // Lets a device with no such instruction multiply and add.
#endif
    return NAME(__builtin_fma)(x, y, z);
}

HELPER real square_root(real x) { return NAME(__builtin_sqrt)(x); }
HELPER real absolute(real x) { return NAME(__builtin_fabs)(x); }
HELPER real with_sign(real magnitude, real sign) { return NAME(__builtin_copysign)(magnitude, sign); }
HELPER real nearest_whole(real x) { return NAME(__builtin_rint)(x); }
HELPER real whole_part(real x) { return NAME(__builtin_trunc)(x); }

/// A NaN stays.
HELPER real at_most(real x, real limit) { return x > limit ? limit : x; }

HELPER word to_bits(real x) { return __builtin_bit_cast(word, x); }
HELPER real from_bits(word bits) { return __builtin_bit_cast(real, bits); }

// Tests of the encoding treat subnormals alike on devices that flush them and on those that do not.
HELPER word magnitude_bits(real x) { return to_bits(x) & ~SIGN_BIT; }
HELPER bool has_sign(real x) { return (signed_word)to_bits(x) < 0; }
HELPER bool is_zero(real x) { return magnitude_bits(x) == 0; }
HELPER bool is_nan(real x) { return x != x; }
HELPER bool is_infinite(real x) { return absolute(x) == INFINITY; }
HELPER bool is_finite(real x) { return absolute(x) < INFINITY; }
HELPER bool is_finite_nonzero(real x) { return magnitude_bits(x) - 1 < INFINITY_BITS - 1; }
HELPER bool is_whole(real x) { return whole_part(x) == x; }
HELPER bool is_odd(real x) { return absolute(x) >= 1 && is_whole(x) && !is_whole(0.5f * x); }

// The sign and the exponent are in the top 32 bits, which are one register on a GPU.
enum { BELOW_TOP = REAL_WIDTH - 32, TOP_FRACTION_BITS = FRACTION_BITS - BELOW_TOP };

HELPER uint32_t top_of(word bits) { return (uint32_t)(bits >> BELOW_TOP); }

HELPER real from_top(uint32_t top) { return from_bits((word)top << BELOW_TOP); }
HELPER uint32_t magnitude_top(real x) { return top_of(to_bits(x)) & INT32_MAX; }

// These compare the top bits only, so the limits must have no others. A NaN fails each.

/// Whether |x| < limit. The top of a double sorts as a float does, which leaves the slower double unit free.
HELPER bool is_smaller(real x, real limit) {
    return __builtin_fabsf(__builtin_bit_cast(float, top_of(to_bits(x)))) <
           __builtin_bit_cast(float, top_of(to_bits(limit)));
}

/// Whether low <= x < high, where both limits are positive.
HELPER bool is_between(real x, real low, real high) {
    return top_of(to_bits(x)) - top_of(to_bits(low)) < top_of(to_bits(high)) - top_of(to_bits(low));
}

/// Whether low <= |x| < high.
HELPER bool is_sized(real x, real low, real high) { return is_between(from_top(magnitude_top(x)), low, high); }

HELPER bool is_positive_normal(real x) { return is_between(x, from_bits(SMALLEST_NORMAL_BITS), INFINITY); }
HELPER bool is_normal(real x) { return is_sized(x, from_bits(SMALLEST_NORMAL_BITS), INFINITY); }

/// Negates x if the top bit of `sign` is set.
HELPER real flip_sign(real x, word sign) { return from_bits(to_bits(x) ^ (sign & SIGN_BIT)); }

/// 1 / x within 1.5 ulp, where x is moderate.
HELPER real moderate_reciprocal(real x) {
    return NAME(__cgpu_moderate_reciprocal)(REAL_WIDTH == 32 ? x : from_bits(to_bits(x) & ~(word)1));
}

/// sqrt(x), where x is moderate, +0 or negative.
HELPER real moderate_root(real x) { return REAL_WIDTH == 32 ? __cgpu_moderate_sqrtf((float)x) : square_root(x); }

/// dividend / x for a positive x, where the dividend is a power of two. It is exact where x is one too, and otherwise
/// too large by up to an eighth. That is enough to divide a rounding error by.
HELPER real rough_quotient(real dividend, real x) {
    return from_top(top_of(to_bits(dividend)) + top_of(to_bits(1)) - top_of(to_bits(x)));
}

/// 2^exponent, which must be a normal number.
HELPER real power_of_two(int exponent) { return from_top(((uint32_t)exponent + MAX_EXPONENT) << TOP_FRACTION_BITS); }

/// Multiplies an encoding by 2^amount, where the result is normal.
HELPER real add_to_exponent(word bits, int amount) { return from_bits(bits + ((word)amount << FRACTION_BITS)); }

/// x * 2^exponent, rounded once, where x * 2^(exponent / 2) is a normal number.
HELPER real scale(real x, int exponent) {
    int half = exponent >> 1;
    return x * power_of_two(half) * power_of_two(exponent - half);
}

/// The encoding of |x| with a subnormal normalized: its exponent field then wraps below zero. x is finite and not zero.
HELPER word normalized_bits(real x) {
    word bits = magnitude_bits(x);
    if (RARELY(bits < SMALLEST_NORMAL_BITS))
        return to_bits((real)(signed_word)bits) - ((word)(FRACTION_BITS - MIN_EXPONENT) << FRACTION_BITS);
    return bits;
}

/// The number `significand * 2^exponent`.
typedef struct {
    real significand;
    int exponent;
} parts;

/// Splits a normalized encoding so that the significand is from `least` up to twice that.
HELPER parts split_bits(word bits, real least) {
    int exponent = (int32_t)top_of(bits - to_bits(least)) >> TOP_FRACTION_BITS;
    return (parts){add_to_exponent(bits, -exponent), exponent};
}

/// Splits |x|, finite and not zero, so that the significand is from 1 up to 2.
HELPER parts split(real x) { return split_bits(normalized_bits(x), 1); }
