// Names for the natively built device library, and the host's binary128 as its reference.
#pragma once

#include <float.h>
#include <gpu/f128.h>
#include <stdio.h>
#include <string.h>

/// Declares the device's form of a function that the host also declares.
#define DEVICE(name) extern __typeof__(name) device_##name

/// Check records each assertion that passes, which is too slow for millions. This costs nothing until it fails.
#define REQUIRE(condition, ...) ((condition) ? (void)0 : (void)ck_abort_msg(__VA_ARGS__))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef __int128 int128;
typedef unsigned __int128 uint128;

#if LDBL_MANT_DIG == 113
typedef long double quad;
#else
typedef __float128 quad;
#endif

// glibc has these for every compiler, but declares them only for gcc.
quad host_parse_quad(const char *text, char **end) __asm__("strtof128");
int host_print_quad(char *buffer, size_t size, const char *format, quad value) __asm__("strfromf128");
quad host_sqrt_quad(quad value) __asm__("sqrtf128");

DEVICE(gpu_f128_parse);
DEVICE(gpu_f128_print);

#define BIT_CAST(to, from, value) \
    (((union {                    \
         from source;             \
         to target;               \
     }){.source = (value)})       \
         .target)

static inline quad quad_of(gpu_f128 value) { return BIT_CAST(quad, gpu_f128, value); }
static inline gpu_f128 f128_of(quad value) { return BIT_CAST(gpu_f128, quad, value); }

/// The same bits, or two NaNs. Floats and doubles widen to this without losing a difference.
static inline bool same_value(quad a, quad b) {
    return (a != a && b != b) || BIT_CAST(uint128, quad, a) == BIT_CAST(uint128, quad, b);
}

/// For a message: "%016lx%016lx".
#define HALVES(value) (uint64_t)((uint128)(value) >> 64), (uint64_t)(value)
#define QUAD_HALVES(value) f128_of(value).high, f128_of(value).low
