// binary128 arithmetic. Each operation finds a few bits more than the format holds, and rounds once.
#include "device/attributes.h"
#include "device/numbers/binary.h"

#include <gpu/f128.h>

enum { PRECISION = 113 };

static wide bits_of(gpu_f128 value) { return (wide){value.low, value.high}; }
static gpu_f128 from_bits(wide bits) { return (gpu_f128){bits.low, bits.high}; }
static binary_parts unpack(gpu_f128 value) { return binary_unpack(bits_of(value), BINARY128); }
static gpu_f128 with_sign(wide magnitude, bool negative) {
    return from_bits(binary_with_sign(magnitude, negative, BINARY128));
}
static gpu_f128 zero(bool negative) { return with_sign(wide_of(0), negative); }
static gpu_f128 infinity(bool negative) { return with_sign(binary_infinity(BINARY128), negative); }
static gpu_f128 invalid(void) { return from_bits(binary_nan(BINARY128)); }

static gpu_f128 first_nan(gpu_f128 a, gpu_f128 b) {
    return from_bits(wide_or(bits_of(gpu_f128_is_nan(a) ? a : b), binary_nan(BINARY128)));
}

/// `inexact` says that the true significand is a little more.
static gpu_f128 rounded(wide significand, bool inexact, int32_t exponent, bool negative) {
    significand.low |= inexact;
    return with_sign(binary_round(significand, exponent, BINARY128), negative);
}

static bool is_smaller(gpu_f128 a, gpu_f128 b) { return wide_less(bits_of(gpu_f128_abs(a)), bits_of(gpu_f128_abs(b))); }

gpu_f128 gpu_f128_negate(gpu_f128 value) { return (gpu_f128){value.low, value.high ^ (uint64_t)INT64_MIN}; }
gpu_f128 gpu_f128_abs(gpu_f128 value) { return (gpu_f128){value.low, value.high & INT64_MAX}; }
bool gpu_f128_is_nan(gpu_f128 value) { return is_smaller(infinity(false), value); }

gpu_f128_order gpu_f128_compare(gpu_f128 a, gpu_f128 b) {
    binary_parts x = unpack(a), y = unpack(b);
    if (x.kind == BINARY_NAN || y.kind == BINARY_NAN) return GPU_F128_UNORDERED;
    if (wide_equal(bits_of(a), bits_of(b)) || (x.kind == BINARY_ZERO && y.kind == BINARY_ZERO)) return GPU_F128_EQUAL;
    bool less = x.negative == y.negative ? is_smaller(a, b) != x.negative : x.negative;
    return less ? GPU_F128_LESS : GPU_F128_GREATER;
}

NOINLINE gpu_f128 gpu_f128_add(gpu_f128 a, gpu_f128 b) {
    enum { GUARD_BITS = 3 };
    bool swap = is_smaller(a, b);
    gpu_f128 larger = swap ? b : a;
    binary_parts x = unpack(larger), y = unpack(swap ? a : b);
    bool opposed = x.negative != y.negative;
    if (x.kind == BINARY_NAN) return first_nan(a, b);
    if (x.kind == BINARY_INFINITE) return y.kind == BINARY_INFINITE && opposed ? invalid() : larger;

    uint32_t distance = x.exponent - y.exponent;
    wide smaller = wide_shift_left(y.significand, GUARD_BITS), aligned = wide_shift_right(smaller, distance);
    aligned.low |= !wide_is_zero(wide_low_bits(smaller, distance));
    wide sum = wide_add(wide_shift_left(x.significand, GUARD_BITS), wide_negate_if(aligned, opposed));
    if (wide_is_zero(sum)) return zero(x.negative && y.negative);
    return rounded(sum, false, x.exponent - GUARD_BITS, x.negative);
}

gpu_f128 gpu_f128_subtract(gpu_f128 a, gpu_f128 b) { return gpu_f128_add(a, gpu_f128_negate(b)); }

NOINLINE gpu_f128 gpu_f128_multiply(gpu_f128 a, gpu_f128 b) {
    binary_parts x = unpack(a), y = unpack(b);
    bool negative = x.negative != y.negative, has_zero = x.kind == BINARY_ZERO || y.kind == BINARY_ZERO;
    if (x.kind == BINARY_NAN || y.kind == BINARY_NAN) return first_nan(a, b);
    if (x.kind == BINARY_INFINITE || y.kind == BINARY_INFINITE) return has_zero ? invalid() : infinity(negative);
    if (has_zero) return zero(negative);

    x = binary_normalize(x, WIDE_BITS);
    y = binary_normalize(y, WIDE_BITS);
    wide lower, upper = wide_multiply_full(x.significand, y.significand, &lower);
    return rounded(upper, !wide_is_zero(lower), x.exponent + y.exponent + WIDE_BITS, negative);
}

// Long division, with each digit estimated from a 32-bit reciprocal. The estimate is never too large, and short by
// less than two, so the remainder stays below twice the divisor and can be computed modulo 2^128.
NOINLINE gpu_f128 gpu_f128_divide(gpu_f128 a, gpu_f128 b) {
    enum { DIGIT_BITS = 24, DIGIT_COUNT = 5 };
    binary_parts x = unpack(a), y = unpack(b);
    bool negative = x.negative != y.negative;
    if (x.kind == BINARY_NAN || y.kind == BINARY_NAN) return first_nan(a, b);
    if (x.kind == y.kind && x.kind != BINARY_FINITE) return invalid();
    if (x.kind == BINARY_INFINITE || y.kind == BINARY_ZERO) return infinity(negative);
    if (x.kind == BINARY_ZERO || y.kind == BINARY_INFINITE) return zero(negative);

    x = binary_normalize(x, PRECISION);
    y = binary_normalize(y, PRECISION);
    wide divisor = y.significand, remainder = x.significand, quotient = wide_of(0);
    uint64_t reciprocal = (UINT64_C(1) << 63) / (wide_shift_right(divisor, PRECISION - 32).low + 1);
    for (int32_t i = 0; i < DIGIT_COUNT; i++) {
        wide digit = wide_of(wide_shift_right(remainder, PRECISION - 31).low * reciprocal >> (62 - DIGIT_BITS));
        remainder = wide_subtract(wide_shift_left(remainder, DIGIT_BITS), wide_multiply(divisor, digit));
        quotient = wide_add(wide_shift_left(quotient, DIGIT_BITS), digit);
    }
    if (!wide_less(remainder, divisor)) {
        remainder = wide_subtract(remainder, divisor);
        quotient = wide_add(quotient, wide_of(1));
    }
    return rounded(quotient, !wide_is_zero(remainder), x.exponent - y.exponent - DIGIT_COUNT * DIGIT_BITS, negative);
}

// The schoolbook method: two bits of the radicand give one of the root.
NOINLINE gpu_f128 gpu_f128_sqrt(gpu_f128 value) {
    enum { ROOT_BITS = PRECISION + 2 };
    binary_parts x = unpack(value);
    if (x.kind == BINARY_NAN) return first_nan(value, value);
    if (x.negative && x.kind != BINARY_ZERO) return invalid();
    if (x.kind != BINARY_FINITE) return value;

    x = binary_normalize(x, WIDE_BITS - 1);
    if (x.exponent % 2) x = binary_normalize(x, WIDE_BITS);
    wide root = wide_of(0), remainder = wide_of(0);
    for (int32_t i = 0; i < ROOT_BITS; i++) {
        remainder = wide_or(wide_shift_left(remainder, 2), wide_shift_right(x.significand, WIDE_BITS - 2));
        x.significand = wide_shift_left(x.significand, 2);
        wide trial = wide_or(wide_shift_left(root, 2), wide_of(1));
        bool fits = !wide_less(remainder, trial);
        if (fits) remainder = wide_subtract(remainder, trial);
        root = wide_or(wide_shift_left(root, 1), wide_of(fits));
    }
    return rounded(root, !wide_is_zero(remainder), (x.exponent + WIDE_BITS) / 2 - ROOT_BITS, false);
}

static inline wide convert(wide bits, binary_format from, binary_format to) {
    binary_parts x = binary_unpack(bits, from);
    wide magnitude = binary_infinity(to);
    if (x.kind == BINARY_NAN) {
        wide payload = wide_shift_left(x.significand, WIDE_BITS - from.fraction_bits);
        magnitude = wide_or(binary_nan(to), wide_shift_right(payload, WIDE_BITS - to.fraction_bits));
    } else if (x.kind != BINARY_INFINITE) {
        magnitude = binary_round(x.significand, x.exponent, to);
    }
    return binary_with_sign(magnitude, x.negative, to);
}

gpu_f128 gpu_f128_from_float(float value) { return from_bits(convert(bits_of_float(value), BINARY32, BINARY128)); }
gpu_f128 gpu_f128_from_double(double value) { return from_bits(convert(bits_of_double(value), BINARY64, BINARY128)); }
float gpu_f128_to_float(gpu_f128 value) { return float_of_bits(convert(bits_of(value), BINARY128, BINARY32)); }
double gpu_f128_to_double(gpu_f128 value) { return double_of_bits(convert(bits_of(value), BINARY128, BINARY64)); }

gpu_f128 gpu_f128_from_int64(int64_t value) {
    return from_bits(binary_from_integer((wide){value, value < 0 ? UINT64_MAX : 0}, true, BINARY128));
}

gpu_f128 gpu_f128_from_uint64(uint64_t value) {
    return from_bits(binary_from_integer(wide_of(value), false, BINARY128));
}
int64_t gpu_f128_to_int64(gpu_f128 value) { return (int64_t)binary_to_integer(unpack(value), 64, true).low; }
uint64_t gpu_f128_to_uint64(gpu_f128 value) { return binary_to_integer(unpack(value), 64, false).low; }
