// The float functions as -ffast-math has them, on the hardware's approximations. docs/accuracy.md has their bounds, and
// compiler/passes/fast_math.c sends the calls here. As that option allows, an infinity or a NaN may give anything.
#define REAL_WIDTH 32
#define MAY_ROUND_TWICE

#include "device/math/fast/constants.h"
#include "device/math/fast/tanh.h"
#include "device/math/generic/constants.h"

#define FAST(name) __cgpu_fast_##name##f

INLINE float gpu_fast_exp(float x) { return gpu_fast_exp2(x * LOG2_E.high); }
INLINE float gpu_fast_log(float x) { return gpu_fast_log2(x) * LN_2.high; }
INLINE float gpu_fast_tanh(float x) { return tanh_from_exp(x); }

INLINE float FAST(fma)(float x, float y, float z) { return fused(x, y, z); }

// Exponentials, logarithms and powers

INLINE float FAST(exp)(float x) { return gpu_fast_exp(x); }
INLINE float FAST(exp2)(float x) { return gpu_fast_exp2(x); }
INLINE float FAST(exp10)(float x) { return gpu_fast_exp2(x * LOG2_10); }
INLINE float FAST(log)(float x) { return gpu_fast_log(x); }
INLINE float FAST(log2)(float x) { return gpu_fast_log2(x); }
INLINE float FAST(log10)(float x) { return gpu_fast_log2(x) * LOG10_2.high; }
INLINE float FAST(sqrt)(float x) { return gpu_fast_sqrt(x); }
INLINE float FAST(rsqrt)(float x) { return gpu_fast_rsqrt(x); }

INLINE float FAST(expm1)(float x) {
    float near = fused(x * x, fused(expm1_tail(x), x, 0.5f), x), far = gpu_fast_exp(x) - 1;
    return absolute(x) < 0.4f ? near : far;
}

/// log(x), given also (x - 1) / (x + 1) without cancellation. Near 1, the hardware has only an absolute bound.
HELPER float log_with_ratio(float x, float ratio) {
    float twice = ratio + ratio, square = ratio * ratio;
    float near = fused(twice * square, fast_atanh_tail(square), twice), far = gpu_fast_log(x);
    return x > 0.5f && x < 2 ? near : far;
}

INLINE float FAST(log1p)(float x) { return log_with_ratio(1 + x, gpu_fast_div(x, 2 + x)); }

/// A negative number still has its whole powers.
INLINE float FAST(pow)(float x, float y) {
    if (__builtin_constant_p(y) && y == 2) return x * x;
    float size = gpu_fast_exp2(y == 0 ? 0 : y * gpu_fast_log2(absolute(x)));
    return flip_sign(size, to_bits(x) & to_bits(y + ROUNDER) << 31);
}

INLINE float FAST(cbrt)(float x) {
    float inverse_square = gpu_fast_exp2(gpu_fast_log2(absolute(x)) * (-2 * THIRD.high)), root = x * inverse_square;
    root = fused(fused(-root * inverse_square, root, 1), root * THIRD.high, root);
    return absolute(x) < 0x1p-126f ? 0 : root;
}

RARE float far_hypot(float x, float y) { return hypotf(x, y); }

INLINE float FAST(hypot)(float x, float y) {
    float sum = fused(x, x, y * y);
    return RARELY(!is_between(sum, 0x1p-100f, INFINITY)) ? far_hypot(x, y) : gpu_fast_sqrt(sum);
}

INLINE float FAST(erfc)(float x) {
    float size = at_most(absolute(x), 10.25f), reciprocal = gpu_fast_div(1, size + 2);
    float result = gpu_fast_exp(-size * size) * (reciprocal * fast_erfc_tail((size - 2) * reciprocal));
    return x < 0 ? 2 - result : result;
}

// Trigonometry

INLINE float FAST(sin)(float x) { return gpu_fast_sin(x); }
INLINE float FAST(cos)(float x) { return gpu_fast_cos(x); }
INLINE float FAST(tan)(float x) { return gpu_fast_div(gpu_fast_sin(x), gpu_fast_cos(x)); }

INLINE void FAST(sincos)(float x, float *sine, float *cosine) {
    *sine = gpu_fast_sin(x);
    *cosine = gpu_fast_cos(x);
}

/// asin(x) up to 1/2, and beyond that acos(|x|) / 2.
HELPER float arcsine_series(float x) {
    float root = gpu_fast_sqrt(fused(absolute(x), -0.5f, 0.5f)), r = absolute(x) > 0.5f ? root : x, square = r * r;
    return fused(r * square, fast_asin_tail(square), r);
}

INLINE float FAST(asin)(float x) {
    float series = arcsine_series(x);
    return with_sign(absolute(x) > 0.5f ? fused(series, -2, HALF_PI.high) : series, x);
}

INLINE float FAST(acos)(float x) {
    float series = arcsine_series(x), angle = absolute(x) > 0.5f ? 2 * series : HALF_PI.high - series;
    return x < -0.5f ? 2 * HALF_PI.high - angle : angle;
}

/// atan(r), or its complement. r is from 0 to 1.
HELPER float arctangent(float r, bool is_steep) {
    float square = r * r, angle = fused(r * square, fast_atan_tail(square), r);
    return is_steep ? HALF_PI.high - angle : angle;
}

INLINE float FAST(atan)(float x) {
    float size = absolute(x), reciprocal = gpu_fast_div(1, size);
    return with_sign(arctangent(size > 1 ? reciprocal : size, size > 1), x);
}

RARE float far_atan2(float y, float x) { return atan2f(y, x); }

INLINE float FAST(atan2)(float y, float x) {
    bool is_steep = absolute(y) > absolute(x);
    float longer = absolute(is_steep ? y : x), shorter = absolute(is_steep ? x : y);
    if (RARELY(!is_between(longer, 0x1p-100f, 0x1p126f))) return far_atan2(y, x);
    float angle = arctangent(gpu_fast_div(shorter, longer), is_steep);
    return with_sign(has_sign(x) ? 2 * HALF_PI.high - angle : angle, y);
}

// Hyperbolic functions

/// e^x / 2.
HELPER float half_exp(float x) { return gpu_fast_exp2(fused(x, LOG2_E.high, -1)); }

INLINE float FAST(cosh)(float x) { return half_exp(x) + half_exp(-x); }
INLINE float FAST(tanh)(float x) { return gpu_fast_tanh(x); }

INLINE float FAST(sinh)(float x) {
    float square = x * x, near = fused(x * square, fast_sinh_tail(square), x), far = half_exp(x) - half_exp(-x);
    return absolute(x) < 1 ? near : far;
}

/// Beyond this, a square might overflow.
#define AREA_EXTREME 0x1p60f

INLINE float FAST(asinh)(float x) {
    if (RARELY(absolute(x) > AREA_EXTREME)) return with_sign(gpu_fast_log(absolute(x)) + LN_2.high, x);
    float root = gpu_fast_sqrt(fused(x, x, 1));
    return with_sign(log_with_ratio(absolute(x) + root, gpu_fast_div(absolute(x), 1 + root)), x);
}

INLINE float FAST(acosh)(float x) {
    if (RARELY(x > AREA_EXTREME)) return gpu_fast_log(x) + LN_2.high;
    float root = gpu_fast_sqrt((x - 1) * (x + 1));
    return log_with_ratio(x + root, gpu_fast_div(root, 1 + x));
}

INLINE float FAST(atanh)(float x) { return 0.5f * log_with_ratio(gpu_fast_div(1 + x, 1 - x), x); }
