// The minimum and maximum of IEEE 754-2019, which clang has as builtins. Unlike fmin and fmax, they keep a NaN.
#include "device/attributes.h"

#include <math.h>

INLINE float __cgpu_minimumf(float x, float y) { return isunordered(x, y) ? x + y : fminf(x, y); }
INLINE float __cgpu_maximumf(float x, float y) { return isunordered(x, y) ? x + y : fmaxf(x, y); }
INLINE double __cgpu_minimum(double x, double y) { return isunordered(x, y) ? x + y : fmin(x, y); }
INLINE double __cgpu_maximum(double x, double y) { return isunordered(x, y) ? x + y : fmax(x, y); }
