// The math library's reciprocals for Vulkan. They need only the 2.5 ulp that it promises of a float's division.
#include "device/math/moderate.h"
#include "device/math/newton.h"
#include "device/spirv/builtins.h"

INLINE float __cgpu_moderate_reciprocalf(float x) { return refine_float_reciprocal(x, __cgpu_builtin_divide(1, x)); }

INLINE double __cgpu_moderate_reciprocal(double x) {
    return refine_double_reciprocal(x, __cgpu_builtin_divide(1, (float)x));
}
