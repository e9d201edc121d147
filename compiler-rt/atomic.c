// cgpu-cc calls these for a relaxed atomic minimum or maximum of reals. A back end's own may not put -0 below +0.
#include "device/attributes.h"

#include <math.h>
#include <stdbool.h>

#define DEFINE_EXTREME(name, T, choose)                                                                      \
    INLINE T __cgpu_atomic_##name(T *place, T value) {                                                       \
        T held, wanted;                                                                                      \
        __atomic_load(place, &held, __ATOMIC_RELAXED);                                                       \
        do wanted = (T)choose(held, value);                                                                  \
        while (!__atomic_compare_exchange(place, &held, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
        return held;                                                                                         \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
DEFINE_EXTREME(min_half, _Float16, fminf)
DEFINE_EXTREME(max_half, _Float16, fmaxf)
DEFINE_EXTREME(min_bfloat, __bf16, fminf)
DEFINE_EXTREME(max_bfloat, __bf16, fmaxf)
DEFINE_EXTREME(min_float, float, fminf)
DEFINE_EXTREME(max_float, float, fmaxf)
DEFINE_EXTREME(min_double, double, fmin)
DEFINE_EXTREME(max_double, double, fmax)
// NOLINTEND(bugprone-macro-parentheses)
