// What macros.c defines, in its host and device builds.
#pragma once

enum { MATH_CONSTANT_COUNT = 18 };

extern const double MATH_CONSTANTS[MATH_CONSTANT_COUNT], device_MATH_CONSTANTS[MATH_CONSTANT_COUNT];

/// One bit for the answer of each classification and comparison macro, in double and in float.
unsigned classify(double x, double y);
unsigned device_classify(double x, double y);
