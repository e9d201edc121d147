// A device function's error, measured against MPFR.
#pragma once

#include "functions.h"

/// The error of `result` in ulps of the true one. It is infinite for a wrong sign, a NaN out of place, or any miss
/// of a result that the type holds exactly. An overflowed result counts as the power of two that follows the range.
double error_of_result(const math_function *function, real_width width, arguments input, double result);

/// Errors are measured as if the true result were at least this large. It is 0, except for lgamma below -2, whose
/// zeros there allow only an absolute bound.
double least_scale(const math_function *function, double x);

typedef struct {
    double error;
    arguments input;
} worst_case;

/// Measures one call, and keeps it if it is the worst so far.
void measure(const math_function *function, real_width width, arguments input, worst_case *worst);

/// The worst of `count` seeded samples.
worst_case measure_samples(const math_function *function, real_width width, long count);
