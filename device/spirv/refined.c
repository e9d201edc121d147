// Correctly rounded division and square root from the driver's estimate and a fused multiply-add. Each is right for
// any estimate within 5 units in the last place, which is twice what Vulkan allows. Operands near the ends of the
// range, where a remainder could underflow, go to rounding.c, as do zeros, infinities and NaNs.
//
// In the proofs a real has p digits, u is 2^-p, and capitals are significands as integers, from 2^(p-1) up to 2^p.
#include "device/attributes.h"
#include "device/spirv/builtins.h"
#include "device/spirv/rounding.h"

#include <stdbool.h>

#define HELPER static inline INLINE

#define CAST(name, to_type, from_type)     \
    HELPER to_type name(from_type value) { \
        union {                            \
            from_type from;                \
            to_type to;                    \
        } both = {value};                  \
        return both.to;                    \
    }
CAST(as_float, float, uint32_t)
CAST(as_double, double, uint64_t)
CAST(float_bits, uint32_t, float)
CAST(double_bits, uint64_t, double)

// The places of the exponent in a float and in the high word of a double.
enum { FLOAT_SHIFT = 23, DOUBLE_SHIFT = 20, FLOAT_BIAS = 127, DOUBLE_BIAS = 1023 };

HELPER uint32_t high_word(uint64_t bits) { return (uint32_t)(bits >> 32); }
HELPER double from_high_word(uint32_t word) { return as_double((uint64_t)word << 32); }

/// Whether the field that starts at bit `shift` is from `first` to `last`.
HELPER bool has_field(uint32_t word, int shift, uint32_t first, uint32_t last) {
    return word - (first << shift) < (last + 1 - first) << shift;
}

// Division
//
// Markstein's step: with r = (1 + e) / y and q = x * r rounded, q + (x - y * q) * r misses x / y by e times the error
// of q. No quotient is nearer to a tie than 1 / 2Y of its last place, so the step rounds rightly if |e| < 1 / (Y + 1),
// and if q is at least 3u short of being 1.5 places off, which Q * |e| <= 1 - 3u ensures.
//
// The Newton step before it adds a bias that outweighs its own error. Write Y as 2^p - k. For k over 2^10 both bounds
// hold with room for the bias, since rounding r gives |e| <= Y * u^2. For smaller k, 1 / y lies just above a real or a
// tie, so a value that errs upward rounds as 1 / y does. Then |e| is k^2 * u^2, or for odd k, u - k * (k + 1) * u^2.

HELPER bool is_moderate_float(uint32_t bits) {
    return has_field(bits << 1, FLOAT_SHIFT + 1, FLOAT_BIAS - 62, FLOAT_BIAS + 62);
}

uint32_t __cgpu_support_divide32_refined(uint32_t dividend, uint32_t divisor) {
    float x = as_float(dividend), y = as_float(divisor), r = __cgpu_builtin_divide(1, y);
    r = __builtin_fmaf(__builtin_fmaf(-y, r, 1) + 0x1p-40f, r, r);
    float q = x * r;
    q = __builtin_fmaf(__builtin_fmaf(-y, q, x), r, q);
    uint32_t result = float_bits(q);
    if (!is_moderate_float(dividend) || !is_moderate_float(divisor))
        result = __cgpu_support_divide32(dividend, divisor);
    return result;
}

HELPER bool is_moderate_double(uint64_t bits) {
    return has_field(high_word(bits) << 1, DOUBLE_SHIFT + 1, DOUBLE_BIAS - 500, DOUBLE_BIAS + 500);
}

/// Vulkan promises too little of doubles, so this goes through a float. It is within 2^-18.5.
HELPER double estimate_reciprocal(uint32_t high) {
    uint32_t fraction = high % (1u << DOUBLE_SHIFT);
    float scaled = as_float(fraction << (FLOAT_SHIFT - DOUBLE_SHIFT) | FLOAT_BIAS << FLOAT_SHIFT);
    uint32_t estimate = float_bits(__cgpu_builtin_divide(1, scaled)) >> (FLOAT_SHIFT - DOUBLE_SHIFT);
    return from_high_word(estimate + ((2u * DOUBLE_BIAS - FLOAT_BIAS) << DOUBLE_SHIFT) - (high - fraction));
}

uint64_t __cgpu_support_divide64_refined(uint64_t dividend, uint64_t divisor) {
    double x = as_double(dividend), y = as_double(divisor), r = estimate_reciprocal(high_word(divisor));
    double error = __builtin_fma(-y, r, 1);
    r = __builtin_fma(__builtin_fma(error, error, error), r, r);
    r = __builtin_fma(__builtin_fma(-y, r, 1) + 0x1p-100, r, r);
    double q = x * r;
    q = __builtin_fma(__builtin_fma(-y, q, x), r, q);
    uint64_t result = double_bits(q);
    if (!is_moderate_double(dividend) || !is_moderate_double(divisor))
        result = __cgpu_support_divide64(dividend, divisor);
    return result;
}

// Square root
//
// If g is a little under the root and h under half its reciprocal, g + (x - g * g) * h falls short of the root by a
// small part of its last place. So it rounds to the answer or to the real below, and Tuckerman's test tells which: the
// root is beyond the tie between two neighbours exactly if x exceeds their product.

uint32_t __cgpu_support_sqrt32_refined(uint32_t bits) {
    enum { MARGIN = 16 }; // Outweighs the estimate's error and the rounding of g.
    float x = as_float(bits), r = as_float(float_bits(__cgpu_builtin_rsqrt(x)) - MARGIN), g = x * r;
    g = __builtin_fmaf(__builtin_fmaf(-g, g, x), r / 2, g);
    float excess = __builtin_fmaf(g, as_float(float_bits(g) + 1), -x);
    uint32_t result = float_bits(g) + (float_bits(excess) >> 31);
    if (!has_field(bits, FLOAT_SHIFT, FLOAT_BIAS - 76, 2 * FLOAT_BIAS)) result = __cgpu_support_sqrt32(bits);
    return result;
}

/// For a device whose root is at most one place off, which the loader tries on every float. Only the signs of the
/// tests matter, and those survive an underflow, so this needs no branch.
uint32_t __cgpu_support_sqrt32_stepped(uint32_t bits) {
    float x = as_float(bits), g = __cgpu_builtin_sqrt(x);
    uint32_t below = float_bits(g) - 1, above = float_bits(g) + 1;
    uint32_t steps = (float_bits(__builtin_fmaf(g, as_float(below), -x)) >> 31) +
                     (float_bits(__builtin_fmaf(g, as_float(above), -x)) >> 31);
    return below < float_bits(__FLT_MAX__) ? below + steps : float_bits(g);
}

/// The high word of a double that is within 2^-18.5. The float takes the exponent's lowest bit.
HELPER uint32_t estimate_reciprocal_root(uint32_t high) {
    uint32_t digits = high % (2u << DOUBLE_SHIFT), half_field = high >> (DOUBLE_SHIFT + 1);
    float scaled = as_float(digits << (FLOAT_SHIFT - DOUBLE_SHIFT) | (FLOAT_BIAS - 1) << FLOAT_SHIFT);
    uint32_t estimate = float_bits(__cgpu_builtin_rsqrt(scaled)) >> (FLOAT_SHIFT - DOUBLE_SHIFT);
    return estimate + ((DOUBLE_BIAS - FLOAT_BIAS + DOUBLE_BIAS / 2 - half_field) << DOUBLE_SHIFT);
}

uint64_t __cgpu_support_sqrt64_refined(uint64_t bits) {
    uint32_t estimate = estimate_reciprocal_root(high_word(bits));
    double x = as_double(bits), g = x * from_high_word(estimate), h = from_high_word(estimate - (1u << DOUBLE_SHIFT));
    double error = __builtin_fma(-g, h, 0.5 - 0x1p-40); // Leaves both under, by far more than their rounding.
    g = __builtin_fma(g, error, g);
    g = __builtin_fma(__builtin_fma(-g, g, x), __builtin_fma(h, error, h), g);
    double excess = __builtin_fma(g, as_double(double_bits(g) + 1), -x);
    uint64_t result = double_bits(g) + (double_bits(excess) >> 63);
    if (!has_field(high_word(bits), DOUBLE_SHIFT, DOUBLE_BIAS - 900, 2 * DOUBLE_BIAS))
        result = __cgpu_support_sqrt64(bits);
    return result;
}

// Division of words, by a reciprocal that is under 2^32 / divisor by less than 2. The quotient is then at most 2 short.

HELPER uint32_t high_product(uint32_t a, uint32_t b) { return high_word((uint64_t)a * b); }

uint32_t __cgpu_support_reciprocal(uint32_t divisor) {
    uint32_t under = (uint32_t)(__cgpu_builtin_divide(1, (float)divisor) * (0x1p32f - 0x1p12f));
    return under + high_product(under, -divisor * under);
}

uint32_t __cgpu_support_quotient(uint32_t dividend, uint32_t divisor, uint32_t reciprocal) {
    uint32_t quotient = high_product(dividend, reciprocal), rest = dividend - quotient * divisor;
    bool is_short = rest >= divisor;
    return quotient + is_short + ((is_short ? rest - divisor : rest) >= divisor);
}

HELPER uint32_t reduced(uint32_t rest, uint32_t divisor) { return rest >= divisor ? rest - divisor : rest; }

uint32_t __cgpu_support_remainder(uint32_t dividend, uint32_t divisor, uint32_t reciprocal) {
    return reduced(reduced(dividend - high_product(dividend, reciprocal) * divisor, divisor), divisor);
}
