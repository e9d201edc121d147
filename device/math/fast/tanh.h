// gpu_fast_tanh, where the hardware has no instruction for it.
#pragma once

#include "device/attributes.h"

#include <gpu.h>

static inline INLINE float tanh_from_exp(float x) {
    float power = gpu_fast_exp(-2 * __builtin_fabsf(x));
    return __builtin_fabsf(x) < 0x1p-7f ? x : __builtin_copysignf(gpu_fast_div(1 - power, 1 + power), x);
}
