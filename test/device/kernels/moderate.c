#include "device/math/moderate.h"

#include <gpu.h>
#include <math.h>

/// Each thread takes `count` of the 2^24 pairs of a float's digits and an exponent's parity, and as many doubles.
GPU_KERNEL void count_misses(uint32_t *misses, uint32_t count) {
    uint32_t first = (uint32_t)gpu_global_id(GPU_X) * count;
    for (uint32_t digits = first; digits < first + count; digits++) {
        uint64_t noise = digits * UINT64_C(0x9e3779b97f4a7c15);
        uint32_t doublings = 2 * ((uint32_t)(noise >> 32) % 89);
        float x = __builtin_bit_cast(float, digits + ((127 - 89 + doublings) << 23)), either = noise & 64 ? x : -x;
        if (__cgpu_moderate_reciprocalf(either) != 1 / either) gpu_atomic_add(&misses[0], 1);
        float square = x < 0x1p-70f ? x * 0x1p80f : x;
        if (__cgpu_moderate_sqrtf(square) != sqrtf(square)) gpu_atomic_add(&misses[1], 1);

        // The low digits are all ones but the last, all zeros, or noise.
        uint64_t low = digits % 3 == 0 ? UINT32_MAX : digits % 3 == 1 ? 0 : noise >> 20;
        double wide = __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, (double)either) | (low & 0x1ffffffe));
        if (__cgpu_moderate_reciprocal(wide) != 1 / wide) gpu_atomic_add(&misses[2], 1);
    }
}
