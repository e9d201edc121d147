// Correctly rounded reciprocals from a hardware estimate, for the layers' forms of moderate.h.
//
// By Markstein's theorem, a Newton step from either neighbor of 1/x rounds correctly, unless x's digits are all ones.
#pragma once

#include "device/attributes.h"

#include <stdint.h>

static inline INLINE float newton_step(float x, float estimate) {
    return __builtin_fmaf(__builtin_fmaf(-x, estimate, 1), estimate, estimate);
}

/// The estimate has at least 14 bits right.
static inline INLINE float refine_float_reciprocal(float x, float estimate) {
    enum { FRACTION = 0x7fffff };
    uint32_t bits = __builtin_bit_cast(uint32_t, newton_step(x, newton_step(x, estimate)));
    // With all ones, the steps may stay at the power of two just below the answer.
    return __builtin_bit_cast(float, bits | ((__builtin_bit_cast(uint32_t, x) & FRACTION) == FRACTION));
}

/// The estimate has at least 19 bits right, and the last bit of x is clear.
static inline INLINE double refine_double_reciprocal(double x, double estimate) {
    double error = __builtin_fma(-x, estimate, 1);
    estimate = __builtin_fma(__builtin_fma(error, error, error), estimate, estimate);
    return __builtin_fma(__builtin_fma(-x, estimate, 1), estimate, estimate);
}
