#include "builtin_math.h"

#include <gpu.h>
#include <math.h>

#define FLOAT_CASE(name) \
    case FUNCTION_##name: results[i] = name##f(inputs.data[i]); break;
#define DOUBLE_CASE(name) \
    case FUNCTION_##name: results[i] = name(inputs.data[i]); break;

GPU_KERNEL void evaluate_float(GPU_SLICE(const float) inputs, float *results, int function) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= inputs.length) return;
    switch (function) {
        MATH_FUNCTIONS(FLOAT_CASE)
    default: gpu_unreachable();
    }
}

GPU_KERNEL void evaluate_double(GPU_SLICE(const double) inputs, double *results, int function) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= inputs.length) return;
    switch (function) {
        MATH_FUNCTIONS(DOUBLE_CASE)
    default: gpu_unreachable();
    }
}
