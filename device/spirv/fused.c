// A correctly rounded fused multiply-add of floats, for drivers that offer none. Drivers inline it at every use, so it
// is short and has no branch. It needs only sums and products that round to nearest, and keep infinities and NaNs.
//
// Both forms round to odd on the way (Boldo and Melquiond): an inexact value goes to whichever neighbour has its last
// bit set. It then lies on the same side as the exact value of every number whose last bit is clear. Where each tie of
// the next rounding is such a number, that rounding gives what it would for the exact value.
#include "device/attributes.h"
#include "device/spirv/casts.h"
#include "device/spirv/rounding.h"

#include <stdbool.h>

#define HELPER static inline INLINE

/// False for a NaN too.
HELPER bool is_nonzero(float x) { return __builtin_fabsf(x) > 0; }

HELPER bool signs_differ(uint32_t a, uint32_t b) { return (int32_t)(a ^ b) < 0; }

// By doubles
//
// The product has 48 digits, so it is exact. With the larger term first, Dekker's two differences give the sum's error
// exactly. A tie between floats, normal or not, has at most 25 digits, so as a double its last bit is clear. Every
// finite value here is zero or from 2^-298 to 2^257, so only the conversions can meet a subnormal or overflow.

/// In that range a double's high word, read as a float, sorts as the double does, and is a zero or a NaN where it is.
/// That spares the unit for doubles, which on most GPUs has a sixteenth of the speed.
HELPER float top_of(double x) { return as_float(high_word(double_bits(x))); }

uint32_t __cgpu_support_fma32_widened(uint32_t x, uint32_t y, uint32_t z) {
    double product = (double)as_float(x) * as_float(y), addend = as_float(z), sum = product + addend;
    // An infinity looks like a NaN here, and in either order makes the error one.
    bool product_leads = __builtin_fabsf(top_of(product)) > __builtin_fabsf(top_of(addend));
    double larger = product_leads ? product : addend, smaller = product_leads ? addend : product;
    float error = top_of(smaller - (sum - larger));
    bool is_inexact = is_nonzero(error);
    bool is_beyond = is_inexact & signs_differ(float_bits(error), float_bits(top_of(sum)));
    return float_bits((float)as_double((double_bits(sum) - is_beyond) | is_inexact));
}

// By splitting

typedef struct {
    float rounded, error;
} exact;

/// Knuth's.
HELPER exact exact_sum(float a, float b) {
    float sum = a + b, share_of_b = sum - a;
    return (exact){sum, (a - (sum - share_of_b)) + (b - share_of_b)};
}

/// Dekker's, with halves of 12 digits that a mask gives, so that their products are exact. So are the sums. Take a and
/// b as integers of 24 digits. The first sum is then a multiple of 2^23 under 2^38. The second is the error less a_low
/// * b, and the third the error less a_low * b_low: multiples of 2^12 under 2^36. The last is at most 2^23.
HELPER exact exact_product(float a, float b) {
    const uint32_t high_half = ~UINT32_C(0xfff);
    float a_high = as_float(float_bits(a) & high_half), a_low = a - a_high;
    float b_high = as_float(float_bits(b) & high_half), b_low = b - b_high, product = a * b;
    return (exact){product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low};
}

HELPER float round_to_odd(exact value) {
    uint32_t bits = float_bits(value.rounded);
    return is_nonzero(value.error) ? as_float((bits - signs_differ(bits, float_bits(value.error))) | 1) : value.rounded;
}

/// Away from underflow and overflow, a * b + c is a rounded sum and two errors. If the sum's is zero, the errors add
/// exactly. If not, by Sterbenz's lemma the sum is at least half the product, so the errors come to at most 1.5 of its
/// last places. The ties that near it are whole quarters of a place away, and as floats those distances are even.
HELPER float moderate_fma(float a, float b, float c) {
    exact product = exact_product(a, b), sum = exact_sum(c, product.rounded);
    return sum.rounded + round_to_odd(exact_sum(sum.error, product.error));
}

// Exponents stay where a float has them, and the sum of two just fits in a word.
#define STEPS(count) ((uint32_t)(count) << 23)
#define EXPONENT_MASK STEPS(255)

enum {
    BIAS = 127,
    /// A product under 4 is less than a quarter of the last place of an addend of this exponent, so it changes nothing.
    HIGHEST_ADDEND = 27,
    /// The product's lowest digit is 2^-46. Of an addend of this exponent or less, only the sign counts.
    LOWEST_ADDEND = -48,
};

HELPER uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
HELPER uint32_t greatest(uint32_t a, uint32_t b) { return a > b ? a : b; }
HELPER float with_exponent(uint32_t bits, uint32_t exponent) { return as_float((bits & ~EXPONENT_MASK) | exponent); }

/// For a device that may flush subnormals, as it then does here. The factors are scaled to between 1 and 2, and the
/// addend with their product. A term that is too small to count for more than its sign is raised, so no step
/// underflows.
uint32_t __cgpu_support_fma32_split(uint32_t x, uint32_t y, uint32_t z) {
    uint32_t of_x = x & EXPONENT_MASK, of_y = y & EXPONENT_MASK, of_z = z & EXPONENT_MASK;
    uint32_t least_scale = of_z + STEPS(BIAS - HIGHEST_ADDEND), scale = greatest(of_x + of_y, least_scale);
    uint32_t drop = least(scale - least_scale, STEPS(HIGHEST_ADDEND - LOWEST_ADDEND));
    float addend = of_z ? with_exponent(z, STEPS(BIAS + HIGHEST_ADDEND) - drop) : 0;
    float scaled = moderate_fma(with_exponent(x, STEPS(BIAS)), with_exponent(y, STEPS(BIAS)), addend);
    // The scale may be beyond a float's range. Its halves are not, and only the second product can be inexact.
    uint32_t half = scale / 2 & EXPONENT_MASK;
    uint32_t result = of_z == EXPONENT_MASK ? z : float_bits(scaled * as_float(half) * as_float(scale - half));
    // With a factor that is zero, infinite or a NaN, the product is exact.
    bool is_special = greatest(of_x - STEPS(1), of_y - STEPS(1)) >= STEPS(2 * BIAS);
    uint32_t unfused = float_bits(as_float(x) * as_float(y) + as_float(z));
    return is_special ? unfused : result;
}
