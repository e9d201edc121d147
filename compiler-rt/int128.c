// Multiplication, division and conversion of __int128. The compiler turns those operations into calls of these, so
// here the type is only ever split and joined.
#include "device/attributes.h"
#include "device/numbers/binary.h"

typedef __int128 int128;
typedef unsigned __int128 uint128;

static wide split(uint128 value) { return (wide){(uint64_t)value, (uint64_t)(value >> 64)}; }
static uint128 join(wide value) { return (uint128)value.high << 64 | value.low; }
static bool is_negative(int128 value) { return split(value).high >> 63; }
static wide magnitude(int128 value) { return wide_negate_if(split(value), is_negative(value)); }

int128 __multi3(int128 a, int128 b) { return (int128)join(wide_multiply(split(a), split(b))); }

int128 __muloti4(int128 a, int128 b, int *overflow) {
    bool negative = is_negative(a) != is_negative(b);
    wide lower, upper = wide_multiply_full(magnitude(a), magnitude(b), &lower);
    wide largest = wide_subtract(wide_bit(WIDE_BITS - 1), wide_of(!negative));
    *overflow = !wide_is_zero(upper) || wide_less(largest, lower);
    return (int128)join(wide_negate_if(lower, negative));
}

/// One step of Knuth's algorithm D. Appends `digit` to `remainder`, which is less than `divisor`, and divides.
/// The divisor's highest bit is set.
static uint32_t divide_step(uint64_t *remainder, uint32_t digit, uint64_t divisor) {
    uint64_t upper = divisor >> 32, lower = (uint32_t)divisor;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the highest bit is set.
    uint64_t quotient = *remainder / upper, rest = *remainder - quotient * upper;
    for (; rest <= UINT32_MAX && quotient * lower > (rest << 32 | digit); rest += upper) quotient--;
    *remainder = (*remainder << 32 | digit) - quotient * divisor;
    return (uint32_t)quotient;
}

/// For a quotient that fits in 64 bits, and a divisor whose highest bit is set.
static uint64_t divide_normalized(wide dividend, uint64_t divisor) {
    uint64_t upper = divide_step(&dividend.high, dividend.low >> 32, divisor);
    return upper << 32 | divide_step(&dividend.high, (uint32_t)dividend.low, divisor);
}

/// Dividing by zero gives all ones, and leaves the dividend as the remainder, on every backend.
static NOINLINE wide divide(wide dividend, wide divisor) {
    if (wide_is_zero(divisor)) return (wide){UINT64_MAX, UINT64_MAX};
    if (wide_less(dividend, divisor)) return wide_of(0);
    if (!dividend.high) return wide_of(dividend.low / divisor.low);
    if (!divisor.high) {
        uint32_t shift = __builtin_clzll(divisor.low);
        wide rest = wide_shift_left((wide){dividend.low, dividend.high % divisor.low}, shift);
        return (wide){divide_normalized(rest, wide_shift_left(divisor, shift).low), dividend.high / divisor.low};
    }
    // The divisor's first 64 bits give a quotient that is right or one too large. One less is safe to multiply back.
    uint32_t shift = __builtin_clzll(divisor.high);
    uint64_t estimate = divide_normalized(wide_shift_right(dividend, 1), wide_shift_left(divisor, shift).high);
    wide quotient = wide_of((estimate >> (63 - shift)) - 1);
    bool is_short = !wide_less(wide_subtract(dividend, wide_multiply(divisor, quotient)), divisor);
    return wide_of(quotient.low + is_short);
}

static wide modulo(wide dividend, wide divisor) {
    return wide_subtract(dividend, wide_multiply(divide(dividend, divisor), divisor));
}

uint128 __udivti3(uint128 a, uint128 b) { return join(divide(split(a), split(b))); }
uint128 __umodti3(uint128 a, uint128 b) { return join(modulo(split(a), split(b))); }

int128 __divti3(int128 a, int128 b) {
    return (int128)join(wide_negate_if(divide(magnitude(a), magnitude(b)), is_negative(a) != is_negative(b)));
}

int128 __modti3(int128 a, int128 b) {
    return (int128)join(wide_negate_if(modulo(magnitude(a), magnitude(b)), is_negative(a)));
}

static inline uint128 truncate(wide bits, binary_format format, bool is_signed) {
    return join(binary_to_integer(binary_unpack(bits, format), WIDE_BITS, is_signed));
}

int128 __fixsfti(float value) { return (int128)truncate(bits_of_float(value), BINARY32, true); }
int128 __fixdfti(double value) { return (int128)truncate(bits_of_double(value), BINARY64, true); }
uint128 __fixunssfti(float value) { return truncate(bits_of_float(value), BINARY32, false); }
uint128 __fixunsdfti(double value) { return truncate(bits_of_double(value), BINARY64, false); }

float __floattisf(int128 value) { return float_of_bits(binary_from_integer(split(value), true, BINARY32)); }
double __floattidf(int128 value) { return double_of_bits(binary_from_integer(split(value), true, BINARY64)); }
float __floatuntisf(uint128 value) { return float_of_bits(binary_from_integer(split(value), false, BINARY32)); }
double __floatuntidf(uint128 value) { return double_of_bits(binary_from_integer(split(value), false, BINARY64)); }
