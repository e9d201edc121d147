#include <gpu.h>
#include <math.h>

/// Replaces each x with log(1 + e^(sharpness x)) / sharpness, in a form that cannot overflow.
GPU_KERNEL void softplus(GPU_SLICE(float) values, float sharpness) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= values.length) return;
    float x = gpu_at(values, i);
    gpu_at(values, i) = fmaxf(x, 0) + log1pf(expf(-sharpness * fabsf(x))) / sharpness;
}
