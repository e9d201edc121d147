// Correctly rounded results from a hardware estimate, for the layers' forms of moderate.h.
//
// By Markstein's theorem, a Newton step from either neighbor of 1/x rounds correctly, unless x's digits are all ones.
#pragma once

#include "device/attributes.h"

#include <stdint.h>

static inline INLINE float newton_step(float x, float estimate) {
    return __builtin_fmaf(__builtin_fmaf(-x, estimate, 1), estimate, estimate);
}

/// The estimate has at least 18 bits right.
static inline INLINE float refine_float_reciprocal(float x, float estimate) {
    // With all ones, 1/x is just above a tie. The bias lifts the first step over it, and the second then stays.
    return newton_step(x, __builtin_fmaf(__builtin_fmaf(-x, estimate, 1) + 0x1p-34f, estimate, estimate));
}

/// sqrt(x), from an estimate of its reciprocal with at least 21 bits right. The first step leaves the answer or the
/// float below it. The root is past the tie between two neighbors exactly if x is past their product (Tuckerman).
static inline INLINE float refine_float_root(float x, float inverse) {
    float half = inverse * (0.5f - 0x1p-21f), root = (x + x) * half;
    root = __builtin_fmaf(__builtin_fmaf(-root, root, x), half, root);
    float above = __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, root) + 1);
    return __builtin_fmaf(root, above, -x) < 0 ? above : root;
}

/// The estimate has at least 19 bits right, and the last bit of x is clear.
static inline INLINE double refine_double_reciprocal(double x, double estimate) {
    double error = __builtin_fma(-x, estimate, 1);
    estimate = __builtin_fma(__builtin_fma(error, error, error), estimate, estimate);
    return __builtin_fma(__builtin_fma(-x, estimate, 1), estimate, estimate);
}
