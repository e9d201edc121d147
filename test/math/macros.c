// Compiled twice, against the device's <math.h> and against the host's, so that exact.c can compare their macros.
#include <math.h>

#include "macros.h"

const double MATH_CONSTANTS[MATH_CONSTANT_COUNT] = {
    M_E,    M_LOG2E,    M_LOG10E, M_LN2,     M_LN10,   M_PI,      M_PI_2,    M_PI_4,   M_1_PI,
    M_2_PI, M_2_SQRTPI, M_SQRT2,  M_SQRT1_2, HUGE_VAL, HUGE_VALF, HUGE_VALL, INFINITY, NAN,
};

#define ANSWERS(x, y)               \
    {fpclassify(x) == FP_NAN,       \
     fpclassify(x) == FP_INFINITE,  \
     fpclassify(x) == FP_ZERO,      \
     fpclassify(x) == FP_SUBNORMAL, \
     fpclassify(x) == FP_NORMAL,    \
     isfinite(x),                   \
     isinf(x),                      \
     isnan(x),                      \
     isnormal(x),                   \
     signbit(x),                    \
     isgreater(x, y),               \
     isgreaterequal(x, y),          \
     isless(x, y),                  \
     islessequal(x, y),             \
     islessgreater(x, y),           \
     isunordered(x, y)}

unsigned classify(double x, double y) {
    const int answers[][16] = {ANSWERS(x, y), ANSWERS((float)x, (float)y)};
    unsigned bits = 0;
    for (int i = 0; i < 32; i++) bits = bits << 1 | (answers[i / 16][i % 16] != 0);
    return bits;
}
