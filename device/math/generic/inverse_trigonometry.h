// asin, acos, atan and atan2: each is a multiple of pi/4 plus a series in an argument no larger than 1/2.
#pragma once

#include "device/math/generic/constants.h"

/// asin(r) = r + r excess. Up to 1/2, r is x. Beyond that it is the root, and acos(|x|) = 2 asin(r).
typedef struct {
    bool is_outer;
    real square, root, excess;
} arcsine;

HELPER arcsine reduce_for_arcsine(real x) {
    bool is_outer = !is_smaller(x, 0.5f);
    real outer_square = fused(absolute(x), -0.5f, 0.5f), square = is_outer ? outer_square : x * x;
    return (arcsine){is_outer, outer_square, moderate_root(outer_square), square * asin_tail(square)};
}

/// What `root`, which is near the series' own, lacks of the true one; plus `addend`.
HELPER real root_error(arcsine series, real root, real addend) {
    return fused(fused(-root, root, series.square), rough_quotient(0.5f, root), addend);
}

INLINE real NAME(asin)(real x) {
    arcsine series = reduce_for_arcsine(x);
    real high = 0.5f * HALF_PI.high - series.root;
    // With the root that this subtraction really took, one correction serves for both roundings.
    real root = 0.5f * HALF_PI.high - high;
    real outer = 2 * (high - fused(root, series.excess, root_error(series, root, -0.5f * HALF_PI.low)));
    return with_sign(series.is_outer ? outer : fused(x, series.excess, x), x);
}

INLINE real NAME(acos)(real x) {
    arcsine series = reduce_for_arcsine(x);
    real inner = HALF_PI.high - (x + fused(x, series.excess, -HALF_PI.low));
    real turned = has_sign(x) ? 1 : 0, root = series.root;
    real half = root + fused(root, series.excess, root_error(series, root, turned * -HALF_PI.low));
    return series.is_outer ? 2 * absolute(fused(turned, HALF_PI.high, -half)) : inner;
}

/// The angle `eighths * pi/4 + atan(r)`.
typedef struct {
    real eighths;
    pair r;
} arctangent;

/// Turns the point (run, rise) back by 0, 1 or 2 eighths of a turn. The run is positive, and both are moderate.
HELPER arctangent reduce_for_arctangent(real rise, real run) {
    real cosine = rise <= 2 * run ? 1 : 0, sine = rise > 0.5f * run ? 1 : 0;
    real top = fused(cosine, rise, -sine * run); // Exact.
    real reciprocal = moderate_reciprocal(fused(sine, rise, cosine * run)), ratio = top * reciprocal;
    real rest = fused(-ratio * sine, rise, fused(-ratio, cosine * run, top));
    return (arctangent){sine + (1 - cosine), {ratio, rest * reciprocal}};
}

HELPER real sum_arctangent(arctangent angle) {
    real r = angle.r.high, square = r * r;
    real low = fused(r * square, atan_tail(square), fused(angle.eighths, 0.5f * HALF_PI.low, angle.r.low));
    return fused(angle.eighths, 0.5f * HALF_PI.high, r + low);
}

INLINE real NAME(atan)(real x) {
    return with_sign(sum_arctangent(reduce_for_arctangent(at_most(absolute(x), 0x1p60f), 1)), x);
}

/// The angle of the point (run, rise), or of (-run, rise) if `leftward`.
HELPER real angle_of(real rise, real run, bool leftward) {
    arctangent angle = reduce_for_arctangent(rise, run);
    // The low part enters through the derivative, roughly.
    angle.r.low *= fused(angle.r.high * angle.r.high, -0.875f, 1);
    return absolute(sum_arctangent((arctangent){leftward ? angle.eighths - 4 : angle.eighths, angle.r}));
}

/// atan2(|y|, x), where one of them is zero or infinite.
HELPER real special_angle(real y, real x) {
    real eighths = has_sign(x) ? 4 : 0;
    if (is_infinite(x) && is_infinite(y))
        eighths = has_sign(x) ? 3 : 1;
    else if (!is_zero(y) && !is_infinite(x))
        eighths = 2;
    return sum_arctangent((arctangent){eighths, to_pair(0)});
}

RARE real any_angle(real y, real x) {
    enum { LOPSIDED = PRECISION + 4 };
    if (is_nan(x) || is_nan(y)) return x + y;
    if (!is_finite_nonzero(x) || !is_finite_nonzero(y)) return with_sign(special_angle(y, x), y);
    parts rise = split(y), run = split(x);
    int gap = rise.exponent - run.exponent;
    if (gap < -LOPSIDED) {
        if (!has_sign(x)) return y / x;
        gap = -LOPSIDED;
    }
    real scaled_rise = rise.significand * power_of_two(gap < LOPSIDED ? gap : LOPSIDED);
    return with_sign(angle_of(scaled_rise, run.significand, has_sign(x)), y);
}

INLINE real NAME(atan2)(real y, real x) {
    if (RARELY(!is_sized(x, 0x1p-32f, 0x1p32f) || !is_sized(y, 0x1p-32f, 0x1p32f))) return any_angle(y, x);
    return with_sign(angle_of(absolute(y), absolute(x), has_sign(x)), y);
}
