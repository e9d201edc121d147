// For the targets whose layers have nothing shorter.
#include "device/math/moderate.h"

#include "device/attributes.h"

INLINE float __cgpu_moderate_reciprocalf(float x) { return 1 / x; }
INLINE double __cgpu_moderate_reciprocal(double x) { return 1 / x; }
INLINE float __cgpu_moderate_sqrtf(float x) { return __builtin_sqrtf(x); }
