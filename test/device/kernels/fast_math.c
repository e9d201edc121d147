// Built with -ffast-math.
#include "fast_math.h"

#include <gpu.h>
#include <math.h>

static float sine_less_cosine(float x) {
    float sine, cosine;
    sincosf(x, &sine, &cosine);
    return sine - cosine;
}

#define KERNEL(name, call, ...)                                                \
    GPU_KERNEL void fast_##name(float *results, const float (*arguments)[2]) { \
        size_t i = gpu_global_id(GPU_X);                                       \
        float x = arguments[i][0], y = arguments[i][1];                        \
        results[i] = call;                                                     \
        (void)y;                                                               \
    }
FAST_FUNCTIONS(KERNEL)
