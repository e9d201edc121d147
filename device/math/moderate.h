// Correctly rounded operations on numbers of moderate size, from 2^-90 to 2^90. Most of the cost of a GPU's division or
// square root is its test for the extremes, which a target layer may leave out of these. A NaN gives a NaN.
#pragma once

/// 1 / x, for either sign.
float __cgpu_moderate_reciprocalf(float x);
/// The same, where the last bit of x is clear.
double __cgpu_moderate_reciprocal(double x);
/// sqrt(x), from 2^-70 on, so that no residual is subnormal. It also takes +0, and gives a NaN for a negative number.
float __cgpu_moderate_sqrtf(float x);
