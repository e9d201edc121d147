// The parts of the math library that NVIDIA's instructions do in fewer steps.
#include "device/math/fast/tanh.h"
#include "device/math/moderate.h"
#include "device/math/newton.h"
#include "device/target.h"

#include <math.h>

// The estimates for floats are good enough that one step rounds correctly. PTX's own rcp.rn and sqrt.rn rely on that.

INLINE float __cgpu_moderate_reciprocalf(float x) { return newton_step(x, __nvvm_rcp_approx_ftz_f(x)); }

INLINE float __cgpu_moderate_sqrtf(float x) {
    // The addend changes only a zero.
    float inverse = __nvvm_rsqrt_approx_ftz_f(x + 0x1p-120f), root = x * inverse;
    return __builtin_fmaf(__builtin_fmaf(-root, root, x), 0.5f * inverse, root);
}

INLINE double __cgpu_moderate_reciprocal(double x) { return refine_double_reciprocal(x, __nvvm_rcp_approx_ftz_d(x)); }

INLINE float fminf(float x, float y) { return __builtin_fminimum_numf(x, y); }
INLINE float fmaxf(float x, float y) { return __builtin_fmaximum_numf(x, y); }
INLINE double fmin(double x, double y) { return __builtin_fminimum_num(x, y); }
INLINE double fmax(double x, double y) { return __builtin_fmaximum_num(x, y); }

INLINE float gpu_fast_tanh(float x) {
    if (__cgpu_architecture() < 75) return tanh_from_exp(x);
    __asm__("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}
