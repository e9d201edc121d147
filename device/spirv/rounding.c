// Correctly rounded division and square root, for drivers whose own are not. Subnormals are kept.
//
// Each finds the digits of the result and two more, with the lowest set if anything is left over.
#include "device/spirv/rounding.h"

#include "device/attributes.h"
#include "device/spirv/builtins.h"

#include <stdbool.h>

struct format {
    int fraction_bits, exponent_bits;
};
#define BINARY32 ((struct format){23, 8})
#define BINARY64 ((struct format){52, 11})

/// The number `digits * 2^(exponent - fraction_bits)`, whose leading digit is at `fraction_bits`.
struct number {
    uint64_t digits;
    int exponent;
};

#define HELPER static inline INLINE

HELPER uint64_t unit(struct format format) { return UINT64_C(1) << format.fraction_bits; }
HELPER uint64_t sign_bit(struct format format) { return unit(format) << format.exponent_bits; }
HELPER uint64_t infinity(struct format format) { return sign_bit(format) - unit(format); }
HELPER uint64_t quiet_nan(struct format format) { return infinity(format) | unit(format) / 2; }
HELPER int bias(struct format format) { return (1 << (format.exponent_bits - 1)) - 1; }

HELPER struct number unpack(struct format format, uint64_t magnitude) {
    int field = (int)(magnitude >> format.fraction_bits);
    if (field) return (struct number){magnitude % unit(format) + unit(format), field - bias(format)};
    int shift = __builtin_clzll(magnitude) - __builtin_clzll(unit(format));
    return (struct number){magnitude << shift, 1 - bias(format) - shift};
}

/// `quarters` has its leading digit two places above the format's.
HELPER uint64_t pack(struct format format, uint64_t quarters, int exponent) {
    int field = exponent + bias(format);
    if (field > 2 * bias(format)) return infinity(format);
    if (field < 1) {
        int lost = field < -format.fraction_bits - 2 ? format.fraction_bits + 3 : 1 - field;
        quarters = quarters >> lost | (quarters >> lost << lost != quarters);
        field = 1;
    }
    return ((uint64_t)(field - 1) << format.fraction_bits) + ((quarters + 1 + (quarters >> 2 & 1)) >> 2);
}

// For floats the driver's answer is a few units off, so that the remainder fits in 32 bits and is quick to correct.

HELPER uint64_t float_quotient(uint32_t dividend, uint32_t divisor) {
    uint32_t quotient = (uint32_t)(__cgpu_builtin_divide((float)dividend, (float)divisor) * 0x1p24f);
    int32_t remainder = (int32_t)((dividend << 24) - quotient * divisor);
    for (; remainder < 0; quotient--) remainder += (int32_t)divisor;
    for (; remainder >= (int32_t)divisor; quotient++) remainder -= (int32_t)divisor;
    return 2 * quotient + (remainder != 0);
}

HELPER uint64_t float_root(uint32_t digits) {
    uint32_t root = (uint32_t)__cgpu_builtin_sqrt((float)digits * 0x1p25f);
    int32_t remainder = (int32_t)((digits << 25) - root * root);
    for (; remainder < 0; root--) remainder += (int32_t)(2 * root - 1);
    for (; remainder > (int32_t)(2 * root); root++) remainder -= (int32_t)(2 * root + 1);
    return 2 * root + (remainder != 0);
}

// Vulkan promises too little of doubles to start from, so these go one digit at a time.

HELPER uint64_t double_quotient(uint64_t remainder, uint64_t divisor) {
    uint64_t quotient = 0;
#pragma nounroll
    for (int i = 0; i < BINARY64.fraction_bits + 2; i++) {
        bool fits = remainder >= divisor;
        remainder = 2 * (fits ? remainder - divisor : remainder);
        quotient = 2 * quotient + fits;
    }
    return 2 * quotient + (remainder != 0);
}

HELPER uint64_t double_root(uint64_t digits) {
    uint64_t root = 0, remainder = 0, rest = digits << (62 - BINARY64.fraction_bits);
#pragma nounroll
    for (int i = 0; i < BINARY64.fraction_bits + 2; i++, rest <<= 2) {
        remainder = remainder << 2 | rest >> 62;
        bool fits = remainder > 4 * root;
        if (fits) remainder -= 4 * root + 1;
        root = 2 * root + fits;
    }
    return 2 * root + (remainder != 0);
}

HELPER uint64_t divide(struct format format, uint64_t x, uint64_t y) {
    uint64_t sign = (x ^ y) & sign_bit(format), top = infinity(format);
    x %= sign_bit(format);
    y %= sign_bit(format);
    if (x > top || y > top || (x == y && (x == 0 || x == top))) return quiet_nan(format);
    if (x == top || y == 0) return sign | top;
    if (y == top || x == 0) return sign;
    struct number a = unpack(format, x), b = unpack(format, y);
    if (a.digits < b.digits) a = (struct number){2 * a.digits, a.exponent - 1};
    uint64_t quarters = format.fraction_bits == BINARY32.fraction_bits
                            ? float_quotient((uint32_t)a.digits, (uint32_t)b.digits)
                            : double_quotient(a.digits, b.digits);
    return sign | pack(format, quarters, a.exponent - b.exponent);
}

HELPER uint64_t square_root(struct format format, uint64_t x) {
    if (x % sign_bit(format) == 0 || x == infinity(format)) return x;
    if (x > infinity(format)) return quiet_nan(format);
    struct number a = unpack(format, x);
    a.digits <<= a.exponent & 1;
    uint64_t quarters =
        format.fraction_bits == BINARY32.fraction_bits ? float_root((uint32_t)a.digits) : double_root(a.digits);
    return pack(format, quarters, a.exponent >> 1);
}

uint32_t __cgpu_support_divide32(uint32_t x, uint32_t y) { return (uint32_t)divide(BINARY32, x, y); }
uint64_t __cgpu_support_divide64(uint64_t x, uint64_t y) { return divide(BINARY64, x, y); }
uint32_t __cgpu_support_sqrt32(uint32_t x) { return (uint32_t)square_root(BINARY32, x); }
uint64_t __cgpu_support_sqrt64(uint64_t x) { return square_root(BINARY64, x); }
