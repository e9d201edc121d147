// Functions whose calls cgpu-cc adds. They take and give real numbers as bits.
#include <gpu.h>
#include <gpu/half.h>

#define AS(type, value) __builtin_bit_cast(type, value)

void __cgpu_support_bad_call(void) {
    __cgpu_fail(GPU_FAILURE_NULL_POINTER, "", "a call through a pointer to no function of its type", 0, 0);
}

// 16-bit reals, which are computed as floats

uint32_t __cgpu_support_widen_half(uint32_t bits) {
    return AS(uint32_t, gpu_half_to_float((gpu_half){(uint16_t)bits}));
}
uint32_t __cgpu_support_widen_bfloat(uint32_t bits) { return bits << 16; }
uint32_t __cgpu_support_narrow_half(uint32_t bits) { return gpu_half_from_float(AS(float, bits)).bits; }
uint32_t __cgpu_support_narrow_bfloat(uint32_t bits) { return gpu_bfloat16_from_float(AS(float, bits)).bits; }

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

// The portable forms of the routines in common/spirv_interface.h. rounding.c has the rest.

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

/// Starts from a guess, since a routine cannot load: see SPIRV_CONSTANT_LAVAPIPE.
uint32_t __cgpu_support_atomic_add32(uint64_t address, uint32_t addend) {
    uint32_t *word = (uint32_t *)address, seen = 0, expected;
    do {
        expected = seen;
        seen = gpu_atomic_cas(word, expected, AS(uint32_t, AS(float, expected) + AS(float, addend)));
    } while (seen != expected);
    return seen;
}
