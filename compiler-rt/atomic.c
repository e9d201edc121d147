// cgpu-cc calls these for a relaxed atomic minimum or maximum of reals. A back end's own may not put -0 below +0.
#include "device/attributes.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// The loop carries bits, not a real. Held as a float, a 16-bit signalling NaN turns quiet, and never matches again.
#define DEFINE_EXTREME(name, T, Bits, choose)                                                                          \
    INLINE T __cgpu_atomic_##name(T *object, T value) {                                                                \
        Bits held = __atomic_load_n((Bits *)object, __ATOMIC_RELAXED), wanted;                                         \
        do wanted = __builtin_bit_cast(Bits, (T)choose(__builtin_bit_cast(T, held), value));                           \
        while (!__atomic_compare_exchange_n((Bits *)object, &held, wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
        return __builtin_bit_cast(T, held);                                                                            \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
DEFINE_EXTREME(min_half, _Float16, uint16_t, fminf)
DEFINE_EXTREME(max_half, _Float16, uint16_t, fmaxf)
DEFINE_EXTREME(min_bfloat, __bf16, uint16_t, fminf)
DEFINE_EXTREME(max_bfloat, __bf16, uint16_t, fmaxf)
DEFINE_EXTREME(min_float, float, uint32_t, fminf)
DEFINE_EXTREME(max_float, float, uint32_t, fmaxf)
DEFINE_EXTREME(min_double, double, uint64_t, fmin)
DEFINE_EXTREME(max_double, double, uint64_t, fmax)
// NOLINTEND(bugprone-macro-parentheses)
