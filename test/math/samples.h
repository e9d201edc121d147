// Inputs for the math functions: seeded mixtures that dwell where errors are largest, and the special values.
#pragma once

#include "functions.h"

/// Any encoding of the width, but for signalling NaNs.
double sample_encoding(real_width width, uint64_t *state);

/// A value from a mixture: any encoding; evenly up to `reach`, or up to 2; of any moderate exponent; subnormal; or at
/// or beside a multiple of 1/4, of log(2)/2 or of pi/2, or a power of sqrt(2).
double sample_value(real_width width, double reach, uint64_t *state);

arguments sample_arguments(const math_function *function, real_width width, uint64_t *state);

enum { SPECIAL_VALUE_COUNT = 108 };

/// Zeros, infinities, NaN, the ends of the ranges and small numbers, with their neighbors and in both signs.
double special_value(real_width width, int index);
