// lgamma and tgamma, both from log|gamma(x)| as a pair: a series about 2 and the recurrence for small arguments,
// Stirling's formula for large ones, and the reflection formula for large negative ones.
#pragma once

#include "device/math/generic/exp.h"
#include "device/math/generic/log.h"

enum { STIRLING_START = 8 };

/// lgamma(2 + t), where |t| <= 1/2.
HELPER pair lgamma_near_two(real t) {
    pair sum = ordered_sum(LGAMMA_QUADRATIC.high, fused(t, lgamma_tail(t), LGAMMA_QUADRATIC.low));
    return pair_times(pair_add(LGAMMA_LINEAR, pair_times(sum, t)), t);
}

HELPER pair log_of_magnitude(pair x) { return log_of_pair(x.high < 0 ? pair_negate(x) : x); }

/// Steps from gamma(2 + t) to gamma(x) by gamma(x + 1) = x gamma(x).
HELPER pair small_lgamma(real x) {
    real nearest = nearest_whole(x);
    real t = x - nearest;
    int whole = (int)nearest;
    pair product = to_pair(1);
    for (int i = whole < 2 ? whole : 2; i < (whole < 2 ? 2 : whole); i++)
        product = pair_multiply(product, ordered_sum((real)i, t));
    pair steps = log_of_magnitude(ordered_sum(product.high, product.low));
    return pair_add(lgamma_near_two(t), whole < 2 ? pair_negate(steps) : steps);
}

/// (x - 1/2) (log(x) - 1) + (log(2 pi) - 1) / 2 + a series in 1/x.
HELPER pair large_lgamma(real x) {
    real reciprocal = 1 / x;
    pair growth = pair_multiply(ordered_sum(x, -0.5f), pair_plus(log_of_pair(to_pair(x)), -1));
    return pair_add(growth, pair_plus(STIRLING_OFFSET, reciprocal * stirling_tail(reciprocal * reciprocal)));
}

/// log|gamma(x) gamma(-x)| = log|pi / (x sin(pi t))|, where t is x's distance from an integer. It needs no sine, since
/// pi / sin(pi t) = gamma(2 + t) gamma(2 - t) / (t (1 - t^2)).
HELPER pair reflection(real x) {
    real t = x - nearest_whole(x);
    pair divisor = pair_multiply(exact_product(x, t), pair_plus(exact_product(-t, t), 1));
    return pair_subtract(pair_add(lgamma_near_two(t), lgamma_near_two(-t)), log_of_magnitude(divisor));
}

/// log|gamma(x)|, where x is not a pole and is neither tiny nor huge.
static NOINLINE pair precise_lgamma(real x) {
    if (absolute(x) < STIRLING_START) return small_lgamma(x);
    pair positive = large_lgamma(absolute(x));
    return x > 0 ? positive : pair_subtract(reflection(x), positive);
}

/// Beyond this, and below its reciprocal, only the leading term counts.
#define GAMMA_EXTREME (16 / NEGLIGIBLE)

real NAME(lgamma)(real x) {
    if (!is_finite(x)) return x * x;
    if (absolute(x) < 1 / GAMMA_EXTREME) return is_zero(x) ? INFINITY : -log_of_pair(to_pair(absolute(x))).high;
    if (x < 0 && is_whole(x)) return INFINITY;
    if (x > GAMMA_EXTREME) {
        pair factor = pair_plus(log_of_pair(to_pair(x)), -1);
        return fused(x, factor.high, x * factor.low);
    }
    return precise_lgamma(x).high;
}

real NAME(tgamma)(real x) {
    if (!(absolute(x) >= 1 / GAMMA_EXTREME)) return 1 / x;
    if (x < 0 && is_whole(x)) return NAN;
    if (x > GAMMA_EXTREME) return INFINITY;
    real size = round_exponential(exp_of_pair(precise_lgamma(x)));
    return x < 0 && !is_odd(whole_part(x)) ? -size : size;
}
