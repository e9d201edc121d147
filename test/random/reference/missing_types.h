// Stand-ins for __bf16 and _BitInt, on which gcc 12 has no arithmetic. Each is held in an ordinary integer.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef int32_t int20_t;
typedef unsigned __int128 uint100_t;
#define WRAP(T, width, value) \
    ((T)((unsigned __int128)(value) << (8 * sizeof(T) - (width))) >> (8 * sizeof(T) - (width)))

typedef uint16_t bfloat;
typedef int promoted_bfloat;
enum { BFLOAT_PRECISION = 8 };

/// Arithmetic is done in float. That has over twice the precision, so rounding its result again is exact.
static inline float widen_bfloat(bfloat value) {
    uint32_t bits = (uint32_t)value << 16;
    float wide;
    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

/// Takes a value that needs no more rounding, or is too large.
static inline bfloat encode_bfloat(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bfloat)(bits >> 16);
}

/// The programs make no subnormal.
static inline bfloat bfloat_from_real(double value) {
    int exponent = 0;
    double significand = rint(ldexp(frexp(value, &exponent), BFLOAT_PRECISION));
    return encode_bfloat((float)ldexp(significand, exponent - BFLOAT_PRECISION));
}

/// Shifts the integer until a double holds it, and keeps in its lowest bit whether anything was lost.
static inline bfloat bfloat_from_unsigned(unsigned __int128 value) {
    int exponent = 0;
    for (; value > UINT32_MAX; exponent++) value = value >> 1 | (value & 1);
    return bfloat_from_real(ldexp((double)value, exponent));
}

static inline bfloat bfloat_from_signed(__int128 value) {
    return value < 0 ? bfloat_from_unsigned(-(unsigned __int128)value) | 0x8000 : bfloat_from_unsigned(value);
}

#define BFLOAT(value, bits) ((bfloat)(bits))
#define FROM_BFLOAT(value) widen_bfloat(value)
#define TO_BFLOAT(value)                             \
    ({                                               \
        __auto_type unrounded = (value);             \
        _Generic(unrounded,                          \
            _Float16: bfloat_from_real,              \
            float: bfloat_from_real,                 \
            double: bfloat_from_real,                \
            unsigned __int128: bfloat_from_unsigned, \
            default: bfloat_from_signed)(unrounded); \
    })
