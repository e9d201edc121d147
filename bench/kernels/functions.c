// Kernels that do little but call one math function. nvcc builds its peers from this same file.
#include "functions.h"

#include "shapes.h"

#include <gpu.h>
#include <math.h>

#define DEFINE_KERNEL(name, T, call, reference, middle, spread)                   \
    GPU_KERNEL void sum_##name(T *restrict sums, const float *restrict randoms) { \
        size_t i = gpu_global_id(GPU_X);                                          \
        T x = (middle) + (spread) * (T)randoms[i], y = 4 * randoms[i ^ 1];        \
        T sum = 0;                                                                \
        GPU_UNROLL_BY(4)                                                          \
        for (int step = 0; step < MATH_STEPS; step++) {                           \
            sum += call;                                                          \
            x += MATH_STRIDE;                                                     \
            y -= MATH_STRIDE;                                                     \
        }                                                                         \
        sums[i] = sum;                                                            \
        (void)y;                                                                  \
    }

ACCURATE_FUNCTIONS(DEFINE_KERNEL)
FAST_FUNCTIONS(DEFINE_KERNEL)
