// Functions whose calls cgpu-cc adds. They take and give real numbers as bits.
#include <gpu.h>
#include <gpu/half.h>

#define AS(type, value) __builtin_bit_cast(type, value)

void __cgpu_support_bad_call(void) {
    __cgpu_fail(GPU_FAILURE_NULL_POINTER, "", "a call through a pointer to no function of its type", 0, 0);
}

// 16-bit reals, which are computed as floats. Those have over twice the digits, so a second rounding does no harm.

static float widen(uint32_t bits) { return __cgpu_half_to_float((uint16_t)bits); }

uint32_t __cgpu_support_widen16(uint32_t bits) { return AS(uint32_t, widen(bits)); }
uint32_t __cgpu_support_widen_bfloat(uint32_t bits) { return bits << 16; }
uint32_t __cgpu_support_narrow16(uint32_t bits) { return __cgpu_half_from_float(AS(float, bits)); }
uint32_t __cgpu_support_narrow_bfloat(uint32_t bits) { return __cgpu_bfloat16_from_float(AS(float, bits)); }

#define HALF_ARITHMETIC(name, operator)                                                             \
    uint32_t __cgpu_support_##name##16(uint32_t x, uint32_t y) {                                    \
        return __cgpu_half_from_float(widen(x) operator widen(y));                                  \
    }                                                                                               \
    uint32_t __cgpu_support_##name##16x2(uint32_t x, uint32_t y) {                                  \
        return __cgpu_support_##name##16(x, y) | __cgpu_support_##name##16(x >> 16, y >> 16) << 16; \
    }
HALF_ARITHMETIC(add, +)
HALF_ARITHMETIC(subtract, -)
HALF_ARITHMETIC(multiply, *)

uint32_t __cgpu_support_multiply_add16(uint32_t x, uint32_t y, uint32_t z) {
    return __cgpu_support_add16(__cgpu_support_multiply16(x, y), z);
}

uint32_t __cgpu_support_multiply_add16x2(uint32_t x, uint32_t y, uint32_t z) {
    return __cgpu_support_add16x2(__cgpu_support_multiply16x2(x, y), z);
}

// These two round to an odd float, from which narrowing gives what one rounding would.

uint32_t __cgpu_support_odd_from_double(uint64_t bits) { return AS(uint32_t, __cgpu_narrow_to_odd(AS(double, bits))); }

uint32_t __cgpu_support_odd_from_integer(uint64_t value, uint32_t is_signed) {
    enum { PRECISION = 24 };
    bool negative = is_signed && (int64_t)value < 0;
    uint64_t magnitude = negative ? -value : value;
    uint32_t dropped = 64 - PRECISION - (uint32_t)__builtin_clzll(magnitude | 1 << (PRECISION - 1));
    uint32_t digits = (uint32_t)(magnitude >> dropped) | (magnitude >> dropped << dropped != magnitude);
    return (AS(uint32_t, (float)digits) + (dropped << (PRECISION - 1))) | (uint32_t)negative << 31;
}

// The portable forms of the other routines in common/spirv_interface.h. rounding.c has the rest.

float __cgpu_soft_fmaf(float x, float y, float z);
double __cgpu_soft_fma(double x, double y, double z);

uint32_t __cgpu_support_fma32(uint32_t x, uint32_t y, uint32_t z) {
    return AS(uint32_t, __cgpu_soft_fmaf(AS(float, x), AS(float, y), AS(float, z)));
}

uint64_t __cgpu_support_fma64(uint64_t x, uint64_t y, uint64_t z) {
    return AS(uint64_t, __cgpu_soft_fma(AS(double, x), AS(double, y), AS(double, z)));
}

/// Other threads may be writing the rest of the word.
static void store_part(uint64_t address, uint32_t value, uint32_t mask) {
    uint32_t *word = (uint32_t *)(address & ~UINT64_C(3)), shift = 8 * ((uint32_t)address & 3);
    gpu_atomic_and(word, ~((~value & mask) << shift));
    gpu_atomic_or(word, (value & mask) << shift);
}

void __cgpu_support_store8(uint64_t address, uint32_t value) { store_part(address, value, UINT8_MAX); }
void __cgpu_support_store16(uint64_t address, uint32_t value) { store_part(address, value, UINT16_MAX); }

/// The caller has done what SPIRV_CONSTANT_LAVAPIPE needs.
static uint32_t load_part(uint64_t address) {
    return *(const uint32_t *)(address & ~UINT64_C(3)) >> 8 * ((uint32_t)address & 3);
}

uint32_t __cgpu_support_load8(uint64_t address) { return load_part(address) & UINT8_MAX; }
uint32_t __cgpu_support_load16(uint64_t address) { return load_part(address) & UINT16_MAX; }
uint32_t __cgpu_support_read_only8(uint64_t address) { return __cgpu_support_load8(address); }
uint32_t __cgpu_support_read_only16(uint64_t address) { return __cgpu_support_load16(address); }

/// Starts from a guess, since a load would need what SPIRV_CONSTANT_LAVAPIPE does.
#define ATOMIC_ADD(name, real, bits)                                                                           \
    bits __cgpu_support_##name(uint64_t address, bits addend) {                                                \
        bits seen = 0, expected;                                                                               \
        do {                                                                                                   \
            expected = seen;                                                                                   \
            seen = gpu_atomic_cas((bits *)address, expected, AS(bits, AS(real, expected) + AS(real, addend))); \
        } while (seen != expected);                                                                            \
        return seen;                                                                                           \
    }
ATOMIC_ADD(atomic_add32, float, uint32_t)
ATOMIC_ADD(atomic_add64, double, uint64_t)

#define DOT_PRODUCT(name, x_byte, y_byte)                                                               \
    uint32_t __cgpu_support_##name(uint32_t x, uint32_t y) {                                            \
        int32_t sum = 0;                                                                                \
        for (int shift = 0; shift < 32; shift += 8) sum += (x_byte)(x >> shift) * (y_byte)(y >> shift); \
        return (uint32_t)sum;                                                                           \
    }
DOT_PRODUCT(dot_signed, int8_t, int8_t)
DOT_PRODUCT(dot_unsigned, uint8_t, uint8_t)
DOT_PRODUCT(dot_mixed, int8_t, uint8_t)
