// Fused multiply-add in integer arithmetic, for processors and drivers that have no such instruction.
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t high, low;
} wide;

typedef struct {
    int fraction_bits, exponent_bits;
} format;

/// The number `digits * 2^exponent`, with a sign.
typedef struct {
    wide digits;
    int exponent;
    bool negative;
} number;

/// Where both terms' leading digits are placed: one bit is left above for a carry.
enum { LEADING_BIT = 126 };

static bool is_zero(wide a) { return (a.high | a.low) == 0; }

static bool is_less(wide a, wide b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }

static int leading_bit(wide a) { return a.high ? 127 - __builtin_clzll(a.high) : 63 - __builtin_clzll(a.low); }

static wide add(wide a, wide b) { return (wide){a.high + b.high + (a.low + b.low < a.low), a.low + b.low}; }

static wide subtract(wide a, wide b) { return (wide){a.high - b.high - (a.low < b.low), a.low - b.low}; }

/// The product of two numbers below 2^63.
static wide multiply(uint64_t a, uint64_t b) {
    uint64_t middle = (a >> 32) * (uint32_t)b + (b >> 32) * (uint32_t)a;
    return add((wide){(a >> 32) * (b >> 32), (uint64_t)(uint32_t)a * (uint32_t)b}, (wide){middle >> 32, middle << 32});
}

static wide shift_left(wide a, int count) {
    if (count >= 64) return (wide){a.low << (count & 63), 0};
    return (wide){a.high << count | a.low >> 1 >> (63 - count), a.low << count};
}

/// Sets the lowest bit if any that was shifted out was set, which is all that rounding needs to know.
static wide shift_right_sticky(wide a, int count) {
    if (count >= 128) return (wide){0, !is_zero(a)};
    if (count >= 64) a = (wide){0, a.high | (a.low != 0)};
    count &= 63;
    bool lost = a.low << 1 << (63 - count) != 0;
    return (wide){a.high >> count, a.high << 1 << (63 - count) | a.low >> count | lost};
}

static uint64_t sign_bit(format form) { return (uint64_t)1 << (form.fraction_bits + form.exponent_bits); }

static uint64_t infinity_bits(format form) { return sign_bit(form) - ((uint64_t)1 << form.fraction_bits); }

/// The power of two that is the smallest subnormal.
static int least_exponent(format form) { return 2 - (1 << (form.exponent_bits - 1)) - form.fraction_bits; }

static number unpack(format form, uint64_t bits) {
    uint64_t magnitude = bits & ~sign_bit(form);
    int field = (int)(magnitude >> form.fraction_bits);
    int steps = field ? field - 1 : 0;
    uint64_t digits = magnitude - ((uint64_t)steps << form.fraction_bits);
    return (number){{0, digits}, least_exponent(form) + steps, bits != magnitude};
}

static number normalize(number a) {
    int count = LEADING_BIT - leading_bit(a.digits);
    return (number){shift_left(a.digits, count), a.exponent - count, a.negative};
}

/// Rounds to nearest. The digits reach at least two bits below the format's precision.
static uint64_t pack(format form, number a) {
    int last_place = a.exponent + leading_bit(a.digits) - form.fraction_bits;
    if (last_place < least_exponent(form)) last_place = least_exponent(form);
    uint64_t quarters = shift_right_sticky(a.digits, last_place - 2 - a.exponent).low;
    uint64_t digits = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
    // The leading digit, and a carry out of it, add themselves to the exponent field.
    uint64_t bits = ((uint64_t)(last_place - least_exponent(form)) << form.fraction_bits) + digits;
    if (bits > infinity_bits(form)) bits = infinity_bits(form);
    return a.negative ? bits | sign_bit(form) : bits;
}

static uint64_t round_sum(format form, number a, number b) {
    bool swap = a.exponent != b.exponent ? a.exponent < b.exponent : is_less(a.digits, b.digits);
    number sum = swap ? b : a;
    number smaller = swap ? a : b;
    wide aligned = shift_right_sticky(smaller.digits, sum.exponent - smaller.exponent);
    sum.digits = a.negative == b.negative ? add(sum.digits, aligned) : subtract(sum.digits, aligned);
    if (is_zero(sum.digits)) return 0;
    return pack(form, leading_bit(sum.digits) < LEADING_BIT ? normalize(sum) : sum);
}

static inline __attribute__((always_inline)) uint64_t multiply_add(format form, uint64_t x, uint64_t y, uint64_t z) {
    uint64_t sign = sign_bit(form), infinity = infinity_bits(form);
    uint64_t quiet_nan = infinity | (uint64_t)1 << (form.fraction_bits - 1);
    uint64_t x_size = x & ~sign, y_size = y & ~sign, z_size = z & ~sign, product_sign = (x ^ y) & sign;
    bool zero_factor = x_size == 0 || y_size == 0;
    if (x_size > infinity || y_size > infinity || z_size > infinity) return quiet_nan;
    if (x_size == infinity || y_size == infinity)
        return zero_factor || z == (infinity | (product_sign ^ sign)) ? quiet_nan : infinity | product_sign;
    if (z_size == infinity) return z;
    if (zero_factor) return z_size ? z : z & product_sign;

    number a = unpack(form, x), b = unpack(form, y);
    number product =
        normalize((number){multiply(a.digits.low, b.digits.low), a.exponent + b.exponent, product_sign != 0});
    return z_size ? round_sum(form, product, normalize(unpack(form, z))) : pack(form, product);
}

#define BIT_CAST(type, value) __builtin_bit_cast(type, value)

float __cgpu_soft_fmaf(float x, float y, float z) {
    format binary32 = {.fraction_bits = 23, .exponent_bits = 8};
    uint64_t bits = multiply_add(binary32, BIT_CAST(uint32_t, x), BIT_CAST(uint32_t, y), BIT_CAST(uint32_t, z));
    return BIT_CAST(float, (uint32_t)bits);
}

double __cgpu_soft_fma(double x, double y, double z) {
    format binary64 = {.fraction_bits = 52, .exponent_bits = 11};
    return BIT_CAST(double,
                    multiply_add(binary64, BIT_CAST(uint64_t, x), BIT_CAST(uint64_t, y), BIT_CAST(uint64_t, z)));
}
