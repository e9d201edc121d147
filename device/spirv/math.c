// moderate.h for Vulkan. These need only the 2 ulp that it promises of a float's reciprocal root.
#include "device/math/moderate.h"
#include "device/math/newton.h"
#include "device/spirv/builtins.h"

/// NVIDIA's driver has no quick division: it rounds every one correctly, at several times this cost.
static inline INLINE float estimate_reciprocal(float x) {
    float root = __cgpu_builtin_rsqrt(__builtin_fabsf(x));
    return __builtin_copysignf(root * root, x);
}

INLINE float __cgpu_moderate_reciprocalf(float x) { return refine_float_reciprocal(x, estimate_reciprocal(x)); }
INLINE double __cgpu_moderate_reciprocal(double x) {
    return refine_double_reciprocal(x, estimate_reciprocal((float)x));
}

// The addend changes only a zero.
INLINE float __cgpu_moderate_sqrtf(float x) { return refine_float_root(x, __cgpu_builtin_rsqrt(x + 0x1p-120f)); }
