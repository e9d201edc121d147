// Correctly rounded division and square root from the driver's estimate and a fused multiply-add. Each is right for
// any estimate within 5 units in the last place, which is twice what Vulkan allows. Operands near the ends of the
// range, where a remainder could underflow, go to extremes.h, as do zeros, infinities and NaNs.
//
// In the proofs a real has p digits, u is 2^-p, and capitals are significands as integers, from 2^(p-1) up to 2^p.
#include "device/attributes.h"
#include "device/spirv/builtins.h"
#include "device/spirv/casts.h"
#include "device/spirv/rounding.h"

#include <stdbool.h>

#define HELPER static inline INLINE

// The places of the exponent in a float and in the high word of a double.
enum { FLOAT_SHIFT = 23, DOUBLE_SHIFT = 20, FLOAT_BIAS = 127, DOUBLE_BIAS = 1023 };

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

HELPER float refine_reciprocal(float y, float estimate) {
    return __builtin_fmaf(__builtin_fmaf(-y, estimate, 1) + 0x1p-40f, estimate, estimate);
}

HELPER float refine_quotient(float x, float y, float estimate) {
    float r = refine_reciprocal(y, estimate), q = x * r;
    return __builtin_fmaf(__builtin_fmaf(-y, q, x), r, q);
}

HELPER uint32_t quotient32(uint32_t x, uint32_t y) {
    return float_bits(refine_quotient(as_float(x), as_float(y), __cgpu_builtin_divide(1, as_float(y))));
}

/// Vulkan promises too little of doubles, so this goes through a float. It is within 2^-18.5.
HELPER double estimate_reciprocal(uint32_t high) {
    uint32_t fraction = high % (1u << DOUBLE_SHIFT);
    float scaled = as_float(fraction << (FLOAT_SHIFT - DOUBLE_SHIFT) | FLOAT_BIAS << FLOAT_SHIFT);
    uint32_t estimate = float_bits(__cgpu_builtin_divide(1, scaled)) >> (FLOAT_SHIFT - DOUBLE_SHIFT);
    return from_high_word(estimate + ((2u * DOUBLE_BIAS - FLOAT_BIAS) << DOUBLE_SHIFT) - (high - fraction));
}

HELPER uint64_t quotient64(uint64_t dividend, uint64_t divisor) {
    double x = as_double(dividend), y = as_double(divisor), r = estimate_reciprocal(high_word(divisor));
    double error = __builtin_fma(-y, r, 1);
    r = __builtin_fma(__builtin_fma(error, error, error), r, r);
    r = __builtin_fma(__builtin_fma(-y, r, 1) + 0x1p-100, r, r);
    double q = x * r;
    return double_bits(__builtin_fma(__builtin_fma(-y, q, x), r, q));
}

// Square root
//
// If g is a little under the root and h under half its reciprocal, g + (x - g * g) * h falls short of the root by a
// small part of its last place. So it rounds to the answer or to the real below, and Tuckerman's test tells which: the
// root is beyond the tie between two neighbours exactly if x exceeds their product.

HELPER uint32_t root32(uint32_t bits) {
    enum { MARGIN = 16 }; // Outweighs the estimate's error and the rounding of g.
    float x = as_float(bits), r = as_float(float_bits(__cgpu_builtin_rsqrt(x)) - MARGIN), g = x * r;
    g = __builtin_fmaf(__builtin_fmaf(-g, g, x), r / 2, g);
    float excess = __builtin_fmaf(g, as_float(float_bits(g) + 1), -x);
    return float_bits(g) + (float_bits(excess) >> 31);
}

/// The high word of a double that is within 2^-18.5. The float takes the exponent's lowest bit.
HELPER uint32_t estimate_reciprocal_root(uint32_t high) {
    uint32_t digits = high % (2u << DOUBLE_SHIFT), half_field = high >> (DOUBLE_SHIFT + 1);
    float scaled = as_float(digits << (FLOAT_SHIFT - DOUBLE_SHIFT) | (FLOAT_BIAS - 1) << FLOAT_SHIFT);
    uint32_t estimate = float_bits(__cgpu_builtin_rsqrt(scaled)) >> (FLOAT_SHIFT - DOUBLE_SHIFT);
    return estimate + ((DOUBLE_BIAS - FLOAT_BIAS + DOUBLE_BIAS / 2 - half_field) << DOUBLE_SHIFT);
}

HELPER uint64_t root64(uint64_t bits) {
    uint32_t estimate = estimate_reciprocal_root(high_word(bits));
    double x = as_double(bits), g = x * from_high_word(estimate), h = from_high_word(estimate - (1u << DOUBLE_SHIFT));
    double error = __builtin_fma(-g, h, 0.5 - 0x1p-40); // Leaves both under, by far more than their rounding.
    g = __builtin_fma(g, error, g);
    g = __builtin_fma(__builtin_fma(-g, g, x), __builtin_fma(h, error, h), g);
    double excess = __builtin_fma(g, as_double(double_bits(g) + 1), -x);
    return double_bits(g) + (double_bits(excess) >> 63);
}

// The whole range. Each form computes its result before it tests, so that the usual case takes no branch.

/// The sign of a * b - c.
HELPER int compare_product32(uint32_t a, uint32_t b, uint32_t c) {
    float excess = __builtin_fmaf(as_float(a), as_float(b), -as_float(c));
    return (excess > 0) - (excess < 0);
}

HELPER int compare_product64(uint64_t a, uint64_t b, uint64_t c) {
    double excess = __builtin_fma(as_double(a), as_double(b), -as_double(c));
    return (excess > 0) - (excess < 0);
}

#define BITS uint32_t
#define FRACTION_BITS 23
#define NAME(name) name##32
#include "device/spirv/extremes.h"

#define BITS uint64_t
#define FRACTION_BITS 52
#define NAME(name) name##64
#include "device/spirv/extremes.h"

/// Whether the exponents of two reals, in words like these, are both within `reach` of zero.
HELPER bool are_moderate(uint32_t x, uint32_t y, int shift, uint32_t bias, uint32_t reach) {
    uint32_t least = (bias - reach) << (shift + 1), a = 2 * x - least, b = 2 * y - least;
    return (a > b ? a : b) < (2 * reach + 1) << (shift + 1);
}

uint32_t __cgpu_support_divide32_refined(uint32_t x, uint32_t y) {
    uint32_t result = quotient32(x, y);
    if (!are_moderate(x, y, FLOAT_SHIFT, FLOAT_BIAS, 62)) result = extreme_quotient32(x, y);
    return result;
}

uint64_t __cgpu_support_divide64_refined(uint64_t x, uint64_t y) {
    uint64_t result = quotient64(x, y);
    if (!are_moderate(high_word(x), high_word(y), DOUBLE_SHIFT, DOUBLE_BIAS, 500)) result = extreme_quotient64(x, y);
    return result;
}

uint32_t __cgpu_support_sqrt32_refined(uint32_t x) {
    uint32_t result = root32(x);
    if (!has_field(x, FLOAT_SHIFT, FLOAT_BIAS - 76, 2 * FLOAT_BIAS)) result = extreme_root32(x);
    return result;
}

uint64_t __cgpu_support_sqrt64_refined(uint64_t x) {
    uint64_t result = root64(x);
    if (!has_field(high_word(x), DOUBLE_SHIFT, DOUBLE_BIAS - 900, 2 * DOUBLE_BIAS)) result = extreme_root64(x);
    return result;
}

// Forms with no branch at all, which a driver can unroll and interleave

/// For a device whose root is at most one place off, which the loader tries on every float. Only the signs of
/// Tuckerman's tests matter, and those survive an underflow. A special value fails both, by a NaN or a zero.
uint32_t __cgpu_support_sqrt32_stepped(uint32_t bits) {
    const uint32_t infinity = float_bits(__builtin_inff());
    float x = as_float(bits), g = __cgpu_builtin_sqrt(x);
    uint32_t below = float_bits(g) - 1, above = float_bits(g) + 1;
    bool is_high = float_bits(__builtin_fmaf(g, as_float(below), -x)) < infinity;
    bool is_low = (int32_t)float_bits(__builtin_fmaf(g, as_float(above), -x)) < (int32_t)(infinity | 1u << 31);
    return is_high ? below : is_low ? above : float_bits(g);
}

/// 1 / root, for the square root of any float, which is never extreme unless it is special. NVIDIA's driver has no
/// quick division, so the estimate is a square. Vulkan's 2 units for a reciprocal root keep that within the 5.
uint32_t __cgpu_support_invert_root(uint32_t bits) {
    float root = as_float(bits), half_way = __cgpu_builtin_rsqrt(root);
    uint32_t result = float_bits(refine_quotient(1, root, half_way * half_way));
    return root + root == root ? bits ^ float_bits(__builtin_inff()) : result;
}

// Division of words, by a reciprocal that is under 2^32 / divisor by less than 2. The quotient is then at most 2 short.

HELPER uint32_t high_product(uint32_t a, uint32_t b) { return high_word((uint64_t)a * b); }

uint32_t __cgpu_support_reciprocal(uint32_t divisor) {
    float half_way = __cgpu_builtin_rsqrt((float)divisor);
    uint32_t under = (uint32_t)(half_way * half_way * (0x1p32f - 0x1p13f));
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
