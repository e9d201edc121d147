// asin, acos, atan and atan2: each is a multiple of pi/4 plus a series in an argument no larger than 1/2.
#pragma once

#include "device/math/generic/constants.h"

/// eighths * pi/4 + rest, where the first term is the larger or is zero.
HELPER real add_eighths_of_turn(real eighths, pair rest) {
    pair base = pair_times(HALF_PI, 0.5f * eighths);
    pair sum = ordered_sum(base.high, rest.high);
    return sum.high + (sum.low + (base.low + rest.low));
}

/// asin(x) where |x| <= 1/2; beyond that, acos(|x|) = 2 asin(sqrt((1 - |x|) / 2)).
HELPER pair arcsine_series(real x) {
    bool outer = absolute(x) > 0.5f;
    real square = outer ? fused(absolute(x), -0.5f, 0.5f) : x * x;
    pair r = outer ? pair_square_root(to_pair(square)) : to_pair(x);
    real excess = square * asin_tail(square);
    pair sum = {r.high, fused(r.high, excess, fused(r.low, excess, r.low))};
    return outer ? pair_scale(sum, 2) : sum;
}

real NAME(asin)(real x) {
    if (absolute(x) < NEGLIGIBLE_SQUARED) return x;
    pair series = arcsine_series(x);
    return absolute(x) > 0.5f ? with_sign(add_eighths_of_turn(2, pair_negate(series)), x) : pair_round(series);
}

real NAME(acos)(real x) {
    pair series = arcsine_series(x);
    if (x > 0.5f) return pair_round(series);
    return add_eighths_of_turn(x < -0.5f ? 4 : 2, pair_negate(series));
}

/// The angle of the point (run, rise), or of (-run, rise) if `leftward`. Both are positive and of moderate size.
HELPER real angle_of(real rise, real run, bool leftward) {
    // Turn the point back by 0, 1 or 2 eighths. The middle case's difference is exact.
    real eighths = 0;
    pair top = to_pair(rise), bottom = to_pair(run);
    if (rise > 2 * run) {
        eighths = 2;
        top.high = -run;
        bottom.high = rise;
    } else if (2 * rise > run) {
        eighths = 1;
        top.high = rise - run;
        bottom = exact_sum(rise, run);
    }
    pair r = pair_divide(top, bottom);
    real square = r.high * r.high;
    pair series = {r.high, fused(r.high * square, atan_tail(square), fused(r.low, -0.8f * square, r.low))};
    return add_eighths_of_turn(leftward ? 4 - eighths : eighths, leftward ? pair_negate(series) : series);
}

real NAME(atan)(real x) {
    real size = absolute(x);
    if (size < NEGLIGIBLE_SQUARED) return x;
    return with_sign(size > 1 / NEGLIGIBLE ? HALF_PI.high : angle_of(size, 1, false), x);
}

/// atan2(|y|, x), where one of them is zero or infinite.
HELPER real special_angle(real y, real x) {
    real eighths = has_sign(x) ? 4 : 0;
    if (is_infinite(x) && is_infinite(y))
        eighths = has_sign(x) ? 3 : 1;
    else if (!is_zero(y) && !is_infinite(x))
        eighths = 2;
    return add_eighths_of_turn(eighths, to_pair(0));
}

real NAME(atan2)(real y, real x) {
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
