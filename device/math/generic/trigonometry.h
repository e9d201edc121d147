// sin, cos, tan, sinpi and cospi: the argument is reduced by a multiple of pi/2 to a pair within about pi/4 of zero.
#pragma once

#include "device/math/generic/constants.h"

/// The angle `quadrant * pi/2 + rest`. Only the quadrant's low two bits have a meaning.
typedef struct {
    pair rest;
    uint32_t quadrant;
} angle;

/// Below this, pi/2 in three parts is enough, even for the numbers that are closest to a multiple of it.
#define FAR_ANGLE BY_WIDTH(0x1p17f, 0x1p36)

/// The high word of a * b.
HELPER word multiply_high(word a, word b) {
#if REAL_WIDTH == 32
    return (word)((uint64_t)a * b >> 32);
#else
    word a_low = (uint32_t)a, b_low = (uint32_t)b, a_high = a >> 32, b_high = b >> 32;
    word middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (uint32_t)middle) >> 32);
#endif
}

/// The high word of the two-word number after a left shift by less than a word.
HELPER word shift_in(word high, word low, int count) { return high << count | low >> 1 >> (REAL_WIDTH - 1 - count); }

/// Payne and Hanek's reduction: multiplies x by just those digits of 2/pi that reach the quadrant and the rest.
RARE angle reduce_far_angle(real x) {
    if (!is_finite(x)) return (angle){{NAN, NAN}, 0};
    word digits = (to_bits(x) & (SMALLEST_NORMAL_BITS - 1)) | SMALLEST_NORMAL_BITS;
    int last_place = (int)(to_bits(x) >> FRACTION_BITS) - MAX_EXPONENT - FRACTION_BITS;
    unsigned skipped = (unsigned)(last_place - 2 + REAL_WIDTH);
    const word *table = TWO_OVER_PI_WORDS + skipped / REAL_WIDTH;
    int shift = (int)(skipped % REAL_WIDTH);
    word first = shift_in(table[0], table[1], shift);
    word second = shift_in(table[1], table[2], shift);
    word third = shift_in(table[2], table[3], shift);

    // Three words of x * 2/pi modulo 4, with the point after the top two bits.
    word low = digits * third;
    word middle = digits * second + multiply_high(digits, third);
    word high = digits * first + multiply_high(digits, second) + (middle < digits * second);

    // Past half a quadrant, count back from the next one.
    word back = high >> (REAL_WIDTH - 3) & 1;
    uint32_t quadrant = (uint32_t)((high >> (REAL_WIDTH - 2)) + back);
    high = (high ^ -back) << 2 >> 2;
    middle ^= -back;
    low ^= -back;

    // No number of either width is so near a multiple of pi/2 that the high word is zero.
    int zeros = BY_WIDTH(__builtin_clz, __builtin_clzll)(high);
    word leading = shift_in(high, middle, zeros), trailing = shift_in(middle, low, zeros);
    enum { SPARE = REAL_WIDTH - PRECISION };
    pair fraction = {(real)(signed_word)(leading >> SPARE),
                     (real)(signed_word)(shift_in(leading, trailing, PRECISION) >> SPARE) * power_of_two(-PRECISION)};
    real unit = power_of_two(2 - zeros - PRECISION);
    pair rest = pair_multiply(pair_scale(fraction, back ? -unit : unit), HALF_PI);
    return (angle){ordered_sum(rest.high, rest.low), quadrant};
}

/// Reduces |x| by Cody and Waite's method.
HELPER angle reduce_angle(real x) {
    if (RARELY(!is_smaller(x, FAR_ANGLE))) return reduce_far_angle(absolute(x));
    x = absolute(x);
    real rounded = fused(x, TWO_OVER_PI, ROUNDER);
    real count = rounded - ROUNDER;
    real first = fused(count, -HALF_PI.high, x); // Exact.
    // Not fused: with the product rounded, `first - rest` is exact even where the two cancel.
    real rest = first - count * HALF_PI.low;
    real low = fused(count, -HALF_PI_REST, fused(count, -HALF_PI.low, first - rest));
    return (angle){{rest, low}, (uint32_t)to_bits(rounded)};
}

/// sin(quadrant * pi/2 + r), negated if the top bit of `sign` is set.
/// Both polynomials are evaluated: that costs less than a branch that diverges, or than selecting each coefficient.
HELPER real sine_in_quadrant(pair r, uint32_t quadrant, word sign) {
    real square = fused(r.high, r.high, 2 * (r.high * r.low));
    real sine = r.high + fused(r.high * square, sin_tail(square), r.low);
    real cosine = fused(fused(cos_tail(square), square, -0.5f), square, 1);
    return flip_sign(quadrant & 1 ? cosine : sine, sign ^ (word)quadrant << (REAL_WIDTH - 2));
}

INLINE real NAME(sin)(real x) {
    angle reduced = reduce_angle(x);
    return sine_in_quadrant(reduced.rest, reduced.quadrant, to_bits(x));
}

INLINE real NAME(cos)(real x) {
    angle reduced = reduce_angle(x);
    return sine_in_quadrant(reduced.rest, reduced.quadrant + 1, 0);
}

INLINE void NAME(sincos)(real x, real *sine, real *cosine) {
    angle reduced = reduce_angle(x);
    *sine = sine_in_quadrant(reduced.rest, reduced.quadrant, to_bits(x));
    *cosine = sine_in_quadrant(reduced.rest, reduced.quadrant + 1, 0);
}

typedef real sine_and_cosine __attribute__((vector_size(2 * sizeof(real))));

/// What cgpu-cc calls for either, so that the two of one angle share their work.
INLINE sine_and_cosine NAME(__cgpu_sincos)(real x) {
    real sine, cosine;
    NAME(sincos)(x, &sine, &cosine);
    return (sine_and_cosine){sine, cosine};
}

/// r / (r cot(r)), or in an odd quadrant its negated reciprocal. That series is half as long as the tangent's.
INLINE real NAME(tan)(real x) {
    angle reduced = reduce_angle(x);
    pair r = reduced.rest, square = exact_product(r.high, r.high);
    pair cotangent = fused_pair(square.high, cot_tail(square.high), 1);
    // The square's error enters through the derivative, roughly.
    cotangent.low = fused(fused(2 * r.high, r.low, square.low), -0.359375f, cotangent.low);
    bool is_inverted = reduced.quadrant & 1;
    real ratio = pair_quotient(is_inverted ? cotangent : r, is_inverted ? r : cotangent);
    return flip_sign(ratio, to_bits(x) ^ (word)reduced.quadrant << (REAL_WIDTH - 1));
}

/// sin(pi x + quarters pi/2), where x is not negative. A zero is positive. Every step of the reduction is exact.
HELPER real sine_of_half_turns(real x, uint32_t quarters) {
    x = fused(-2, whole_part(0.5f * x), x);
    real rounded = fused(x, 2, ROUNDER), r = fused(rounded - ROUNDER, -0.5f, x), square = r * r;
    uint32_t quadrant = (uint32_t)to_bits(rounded) + quarters;
    // Scaled, so that the low part of a tiny sine is normal.
    real large = 0x1p64f * r, sine = fused(large, 2 * HALF_PI.high, large * sinpi_tail(square)) * 0x1p-64f;
    real cosine = fused(cospi_tail(square), square, 1);
    return flip_sign(quadrant & 1 ? cosine : sine, (word)quadrant << (REAL_WIDTH - 2)) + 0;
}

INLINE real NAME(sinpi)(real x) { return flip_sign(sine_of_half_turns(absolute(x), 0), to_bits(x)); }
INLINE real NAME(cospi)(real x) { return sine_of_half_turns(absolute(x), 1); }
