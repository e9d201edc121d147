// Numbers of about twice the precision, held as an unevaluated sum. The operations hold only away from overflow.
#pragma once

#include "device/math/generic/real.h"

typedef struct {
    real high, low;
} pair;

HELPER pair to_pair(real x) { return (pair){x, 0}; }
HELPER real pair_round(pair a) { return a.high + a.low; }
HELPER pair pair_negate(pair a) { return (pair){-a.high, -a.low}; }

/// Multiplies by a power of two, of either sign.
HELPER pair pair_scale(pair a, real power) { return (pair){a.high * power, a.low * power}; }

/// a + b exactly, where |a| >= |b| or a is zero (Dekker).
HELPER pair ordered_sum(real a, real b) {
    real sum = a + b;
    return (pair){sum, (a - sum) + b};
}

/// a + b exactly (Knuth).
HELPER pair exact_sum(real a, real b) {
    real sum = a + b;
    real b_share = sum - a;
    return (pair){sum, (a - (sum - b_share)) + (b - b_share)};
}

HELPER pair exact_product(real a, real b) {
    real product = a * b;
    return (pair){product, fused(a, b, -product)};
}

HELPER pair pair_add(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

HELPER pair pair_subtract(pair a, pair b) { return pair_add(a, pair_negate(b)); }

HELPER pair pair_plus(pair a, real b) {
    pair sum = exact_sum(a.high, b);
    return ordered_sum(sum.high, sum.low + a.low);
}

HELPER pair pair_times(pair a, real b) {
    pair product = exact_product(a.high, b);
    return (pair){product.high, fused(a.low, b, product.low)};
}

HELPER pair pair_multiply(pair a, pair b) {
    pair product = pair_times(a, b.high);
    return (pair){product.high, fused(a.high, b.low, product.low)};
}

/// a * b + c, where c - (a * b + c) is exact after the sum is rounded, as when c is the larger or has few digits.
HELPER pair fused_pair(real a, real b, real c) {
    real sum = fused(a, b, c);
    return (pair){sum, fused(a, b, c - sum)};
}

/// a / b, rounded. b is moderate. The parts of either may overlap, if the low one is under a tenth of the high one.
HELPER real pair_quotient(pair a, pair b) {
    real reciprocal = moderate_reciprocal(pair_round(b));
    real quotient = pair_round(a) * reciprocal;
    return fused(fused(-quotient, b.low, fused(-quotient, b.high, a.high) + a.low), reciprocal, quotient);
}
