// IEEE 754 binary128 for kernels, where the compiler has no such type. Every result is correctly rounded to nearest,
// ties to even, and so has the bits of the host's __float128, but for a NaN's sign and payload. It is all integer
// code: only the calls that take or return a double need a device with doubles.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// The same bytes as a little-endian host's __float128. Host code may use the type, but the calls are for kernels.
typedef struct gpu_f128 {
    uint64_t low;  ///< The last 64 bits of the fraction.
    uint64_t high; ///< The sign, 15 bits of exponent and the first 48 bits of the fraction.
} gpu_f128;

typedef enum gpu_f128_order {
    GPU_F128_LESS = -1,
    GPU_F128_EQUAL = 0,
    GPU_F128_GREATER = 1,
    GPU_F128_UNORDERED = 2, ///< One of the two is a NaN.
} gpu_f128_order;

/// Arithmetic with IEEE 754's subnormals, signed zeros, infinities and NaNs.
gpu_f128 gpu_f128_add(gpu_f128 a, gpu_f128 b);
gpu_f128 gpu_f128_subtract(gpu_f128 a, gpu_f128 b);
gpu_f128 gpu_f128_multiply(gpu_f128 a, gpu_f128 b);
gpu_f128 gpu_f128_divide(gpu_f128 a, gpu_f128 b);
gpu_f128 gpu_f128_sqrt(gpu_f128 value);

/// These change the sign bit alone.
gpu_f128 gpu_f128_negate(gpu_f128 value);
gpu_f128 gpu_f128_abs(gpu_f128 value);

/// How `a` stands to `b`. The two zeros are equal.
gpu_f128_order gpu_f128_compare(gpu_f128 a, gpu_f128 b);

/// Whether `value` is a NaN.
bool gpu_f128_is_nan(gpu_f128 value);

/// Exact conversions.
gpu_f128 gpu_f128_from_float(float value);
gpu_f128 gpu_f128_from_double(double value);
gpu_f128 gpu_f128_from_int64(int64_t value);
gpu_f128 gpu_f128_from_uint64(uint64_t value);

/// Conversions that round once.
float gpu_f128_to_float(gpu_f128 value);
double gpu_f128_to_double(gpu_f128 value);

/// Conversions that drop the fraction. A value out of range gives the type's nearest limit, and a NaN gives 0.
int64_t gpu_f128_to_int64(gpu_f128 value);
uint64_t gpu_f128_to_uint64(gpu_f128 value);

/// Reads a number as strtod does. Unless `end` is NULL, it receives the first character that was not used.
/// Takes about 2.5 KiB of stack.
gpu_f128 gpu_f128_parse(const char *text, char **end);

/// Writes `value` as snprintf does, and returns the length of the whole text. `format` is exactly one conversion
/// among a, e, f and g (or A, E, F and G), with any flags, width and precision but no `*`: "%.36g" keeps every bit.
/// Any other format gives an empty text and -1. Takes about 2.5 KiB of stack.
int gpu_f128_print(char *buffer, size_t size, const char *format, gpu_f128 value);
