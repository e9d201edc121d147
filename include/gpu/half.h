// 16-bit floating-point storage, for kernels and for host code. Convert to float to compute.
// Narrowing rounds once, to nearest with ties to even, and overflows to an infinity. Widening is exact.
// A NaN stays a NaN, subnormals are kept, and no call needs a device with 16-bit arithmetic.
#pragma once

#include <stdint.h>

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. The largest finite value is 65,504.
typedef struct gpu_half {
    uint16_t bits;
} gpu_half;

/// The upper half of a float: a sign, 8 bits of exponent and 7 of fraction.
typedef struct gpu_bfloat16 {
    uint16_t bits;
} gpu_bfloat16;

// Names that start with __cgpu are not part of the interface.
union __cgpu_float_bits {
    float value;
    uint32_t bits;
};

enum { __cgpu_float_infinity = 0x7f800000, __cgpu_float_quiet = 0x00400000, __cgpu_float_magnitude = 0x7fffffff };

#ifdef __CGPU__
// A constant, which is not zero for a GPU. Those convert in one instruction, but lose what a NaN holds.
uint32_t __cgpu_architecture(void);
enum { __cgpu_first_with_bfloat16 = 80, __cgpu_first_amd = 0x900 };
#endif

static inline uint32_t __cgpu_shift_to_even(uint32_t value, uint32_t count) {
    return (value + (1u << (count - 1)) - 1 + (value >> count & 1)) >> count;
}

// Rounds to odd, after which a second rounding to a narrower type gives what a single one would.
static inline float __cgpu_narrow_to_odd(double value) {
    union {
        double value;
        uint64_t bits;
    } from = {value};
    uint64_t significand = (from.bits & 0xfffffffffffffu) | 0x10000000000000u;
    int32_t field = (int32_t)(from.bits >> 52 & 0x7ff), exponent = field - (1023 - 127);
    union __cgpu_float_bits to = {0};
    if (exponent >= 0xff) {
        to.bits = __cgpu_float_infinity;
        if (field == 0x7ff && from.bits << 12) to.bits |= __cgpu_float_quiet | (uint32_t)(significand >> 29);
    } else if (exponent > -23) {
        int32_t dropped = exponent > 0 ? 29 : 30 - exponent;
        to.bits = (uint32_t)(significand >> dropped) | (significand << (64 - dropped) != 0);
        if (exponent > 0) to.bits += (uint32_t)(exponent - 1) << 23;
    }
    to.bits |= (uint32_t)(from.bits >> 63) << 31;
    return to.value;
}

static inline uint16_t __cgpu_half_from_nan(uint32_t bits) {
    return (uint16_t)((bits >> 16 & 0x8000) | 0x7e00 | (bits >> 13 & 0x3ff));
}

static inline uint16_t __cgpu_half_from_float(float value) {
    union __cgpu_float_bits from = {value};
    uint32_t magnitude = from.bits & __cgpu_float_magnitude, exponent = magnitude >> 23, bits = 0;
    if (magnitude > __cgpu_float_infinity) return __cgpu_half_from_nan(from.bits);
    if (exponent > 127 + 15)
        bits = 0x7c00;
    else if (exponent > 127 - 15)
        bits = __cgpu_shift_to_even(magnitude - ((127u - 15) << 23), 13);
    else if (exponent >= 127 - 25)
        bits = __cgpu_shift_to_even((magnitude & 0x7fffff) | 0x800000, 126 - exponent);
    return (uint16_t)(bits | (from.bits >> 16 & 0x8000));
}

static inline uint16_t __cgpu_bfloat16_from_float(float value) {
    union __cgpu_float_bits from = {value};
    int is_nan = (from.bits & __cgpu_float_magnitude) > __cgpu_float_infinity;
    return (uint16_t)(is_nan ? (from.bits | __cgpu_float_quiet) >> 16 : __cgpu_shift_to_even(from.bits, 16));
}

static inline float __cgpu_half_to_float(uint16_t bits) {
    uint32_t magnitude = bits & 0x7fffu;
    union __cgpu_float_bits to = {(float)magnitude * (1.0f / (1 << 24))}; // Right for zeros and subnormals.
    if (magnitude >= 0x7c00)
        to.bits = magnitude << 13 | __cgpu_float_infinity | (magnitude > 0x7c00 ? __cgpu_float_quiet : 0);
    else if (magnitude >= 0x400)
        to.bits = (magnitude << 13) + ((127u - 15) << 23);
    to.bits |= (bits & 0x8000u) << 16;
    return to.value;
}

/// The half nearest to `value`.
static inline gpu_half gpu_half_from_float(float value) {
#ifdef __CGPU__
    if (__cgpu_architecture()) {
        uint16_t nan = __cgpu_half_from_nan(__builtin_bit_cast(uint32_t, value));
        uint16_t number = __builtin_bit_cast(uint16_t, (_Float16)value);
        return (gpu_half){__builtin_isnan(value) ? nan : number};
    }
#endif
    gpu_half result = {__cgpu_half_from_float(value)};
    return result;
}

/// The bfloat16 nearest to `value`.
static inline gpu_bfloat16 gpu_bfloat16_from_float(float value) {
#ifdef __CGPU__
    if (__cgpu_architecture() >= __cgpu_first_with_bfloat16 && __cgpu_architecture() < __cgpu_first_amd) {
        uint16_t nan = (uint16_t)((__builtin_bit_cast(uint32_t, value) | __cgpu_float_quiet) >> 16);
        uint16_t number = __builtin_bit_cast(uint16_t, (__bf16)value);
        return (gpu_bfloat16){__builtin_isnan(value) ? nan : number};
    }
#endif
    gpu_bfloat16 result = {__cgpu_bfloat16_from_float(value)};
    return result;
}

/// The half nearest to `value`, which going through float would not always give.
static inline gpu_half gpu_half_from_double(double value) { return gpu_half_from_float(__cgpu_narrow_to_odd(value)); }

/// The bfloat16 nearest to `value`, which going through float would not always give.
static inline gpu_bfloat16 gpu_bfloat16_from_double(double value) {
    return gpu_bfloat16_from_float(__cgpu_narrow_to_odd(value));
}

/// The float that equals `value`.
static inline float gpu_half_to_float(gpu_half value) {
#ifdef __CGPU__
    if (__cgpu_architecture()) {
        float wide = (float)__builtin_bit_cast(_Float16, value);
        union __cgpu_float_bits nan;
        nan.bits = (uint32_t)(int16_t)value.bits << 13 | __cgpu_float_infinity | __cgpu_float_quiet;
        return __builtin_isnan(wide) ? nan.value : wide;
    }
#endif
    return __cgpu_half_to_float(value.bits);
}

/// The float that equals `value`.
static inline float gpu_bfloat16_to_float(gpu_bfloat16 value) {
    union __cgpu_float_bits to;
    to.bits = (uint32_t)value.bits << 16;
    return to.value;
}
