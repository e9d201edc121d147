// The hyperbolic functions and their inverses: the textbook formulas, in pairs so that their cancellations cost
// nothing.
#pragma once

#include "device/math/generic/exp.h"
#include "device/math/generic/log.h"

/// e^x / 2, which is finite for some x where e^x is not.
HELPER real half_exp(real x) {
    exponential power = exp_of_pair(to_pair(x));
    power.exponent = (doublings){power.exponent.value - 1, (int)((unsigned)power.exponent.integer - 1)};
    return round_exponential(power);
}

real NAME(sinh)(real x) {
    real size = absolute(x);
    if (size < NEGLIGIBLE_SQUARED) return x;
    if (!(2 * size <= EXP_DWARFS_ONE)) return with_sign(half_exp(size), x);
    pair growth = precise_expm1(size);
    return with_sign(0.5f * pair_add(growth, pair_divide(growth, pair_plus(growth, 1))).high, x);
}

real NAME(cosh)(real x) {
    real size = absolute(x);
    if (size < NEGLIGIBLE_SQUARED) return 1;
    if (!(2 * size <= EXP_DWARFS_ONE)) return half_exp(size);
    pair power = pair_plus(precise_expm1(size), 1);
    return 0.5f * pair_add(power, pair_divide(to_pair(1), power)).high;
}

real NAME(tanh)(real x) {
    real size = absolute(x);
    if (!(size >= NEGLIGIBLE_SQUARED)) return x;
    if (2 * size > EXP_DWARFS_ONE) return with_sign(1, x);
    pair growth = precise_expm1(2 * size);
    return with_sign(pair_round(pair_divide(growth, pair_plus(growth, 2))), x);
}

/// log(x + sqrt(x^2 + offset)), where x is positive and the offset is 1 or -1.
HELPER real area_log(real x, real offset) {
    if (!is_finite(x)) return x;
    if (x > 1 / NEGLIGIBLE_SQUARED) return pair_add(log_of_pair(to_pair(x)), LN_2).high;
    return log_of_pair(pair_plus(pair_square_root(pair_plus(exact_product(x, x), offset)), x)).high;
}

real NAME(asinh)(real x) { return absolute(x) < NEGLIGIBLE_SQUARED ? x : with_sign(area_log(absolute(x), 1), x); }

real NAME(acosh)(real x) { return x >= 1 ? area_log(x, -1) : NAN; }

real NAME(atanh)(real x) {
    real size = absolute(x);
    if (size < NEGLIGIBLE_SQUARED) return x;
    if (!(size < 1)) return size == 1 ? with_sign(INFINITY, x) : NAN;
    return with_sign(0.5f * log_of_pair(pair_divide(ordered_sum(1, size), ordered_sum(1, -size))).high, x);
}
