// Takes apart and builds the IEEE 754 binary formats, in integer arithmetic alone.
#pragma once

#include "device/numbers/wide.h"

typedef struct {
    int32_t fraction_bits, exponent_bits;
} binary_format;

#define BINARY32 ((binary_format){23, 8})
#define BINARY64 ((binary_format){52, 11})
#define BINARY128 ((binary_format){112, 15})

enum binary_kind { BINARY_ZERO, BINARY_FINITE, BINARY_INFINITE, BINARY_NAN };

/// A finite value is significand * 2^exponent. A NaN's significand ends in its payload.
typedef struct {
    wide significand;
    int32_t exponent;
    enum binary_kind kind;
    bool negative;
} binary_parts;

// The host library shares this header, and gcc has no __builtin_bit_cast in C.
#ifdef __clang__
static inline wide bits_of_float(float value) { return wide_of(__builtin_bit_cast(uint32_t, value)); }
static inline wide bits_of_double(double value) { return wide_of(__builtin_bit_cast(uint64_t, value)); }
static inline float float_of_bits(wide bits) { return __builtin_bit_cast(float, (uint32_t)bits.low); }
static inline double double_of_bits(wide bits) { return __builtin_bit_cast(double, bits.low); }
#endif

/// The exponent of the smallest subnormal.
static inline int32_t binary_least_exponent(binary_format format) {
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

static inline int32_t binary_full_field(binary_format format) { return (1 << format.exponent_bits) - 1; }

static inline wide binary_infinity(binary_format format) {
    return wide_shift_left(wide_of(binary_full_field(format)), format.fraction_bits);
}

static inline wide binary_nan(binary_format format) {
    return wide_or(binary_infinity(format), wide_bit(format.fraction_bits - 1));
}

static inline wide binary_with_sign(wide magnitude, bool negative, binary_format format) {
    return wide_or(magnitude, wide_shift_left(wide_of(negative), format.fraction_bits + format.exponent_bits));
}

static inline binary_parts binary_unpack(wide bits, binary_format format) {
    int32_t top = (int32_t)wide_shift_right(bits, format.fraction_bits).low, field = top & binary_full_field(format);
    binary_parts parts = {.significand = wide_low_bits(bits, format.fraction_bits),
                          .exponent = binary_least_exponent(format),
                          .kind = BINARY_FINITE,
                          .negative = top != field};
    if (field == binary_full_field(format)) {
        parts.kind = wide_is_zero(parts.significand) ? BINARY_INFINITE : BINARY_NAN;
    } else if (field) {
        parts.significand = wide_or(parts.significand, wide_bit(format.fraction_bits));
        parts.exponent += field - 1;
    } else if (wide_is_zero(parts.significand)) {
        parts.kind = BINARY_ZERO;
    }
    return parts;
}

/// The same nonzero value with a significand of `length` bits, which is no fewer than it has.
static inline binary_parts binary_normalize(binary_parts parts, int32_t length) {
    int32_t shift = length - wide_length(parts.significand);
    parts.significand = wide_shift_left(parts.significand, shift);
    parts.exponent -= shift;
    return parts;
}

/// The bits of significand * 2^exponent, rounded to nearest with ties to even. A significand with at least two bits
/// more than the format holds may stand for a longer one, by setting its last bit when any later bit is set.
static inline wide binary_round(wide significand, int32_t exponent, binary_format format) {
    if (wide_is_zero(significand)) return significand;
    int32_t least = binary_least_exponent(format);
    int32_t unit = exponent + wide_length(significand) - (format.fraction_bits + 1);
    if (unit < least) unit = least;
    if (unit - least + 1 >= binary_full_field(format)) return binary_infinity(format);
    significand = unit > exponent ? wide_shift_to_even(significand, unit - exponent)
                                  : wide_shift_left(significand, exponent - unit);
    // The leading bit, and a carry out of it, add to the exponent field.
    return wide_add(wide_shift_left(wide_of(unit - least), format.fraction_bits), significand);
}

/// The bits of an integer, which is in two's complement if `is_signed`.
static inline wide binary_from_integer(wide value, bool is_signed, binary_format format) {
    bool negative = is_signed && value.high >> 63;
    return binary_with_sign(binary_round(wide_negate_if(value, negative), 0, format), negative, format);
}

/// Truncates to an integer of `width` bits. A value out of range gives the nearest limit, and a NaN gives zero.
static inline wide binary_to_integer(binary_parts parts, int32_t width, bool is_signed) {
    if (parts.kind == BINARY_NAN || (parts.negative && !is_signed)) return wide_of(0);
    int32_t value_bits = width - is_signed;
    wide magnitude;
    if (parts.kind == BINARY_INFINITE || wide_length(parts.significand) + parts.exponent > value_bits)
        magnitude = wide_subtract(wide_bit(value_bits), wide_of(!parts.negative));
    else if (parts.exponent < 0)
        magnitude = wide_shift_right(parts.significand, -parts.exponent);
    else
        magnitude = wide_shift_left(parts.significand, parts.exponent);
    return wide_negate_if(magnitude, parts.negative);
}
