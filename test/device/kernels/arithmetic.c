#include "arithmetic.h"

#include <complex.h>
#include <gpu.h>
#include <math.h>
#include <string.h>

/// Each function has its own argument. The division is of the last by the one before.
GPU_KERNEL void approximate(struct fast_results *all) {
    struct fast_results *own = &all[gpu_global_id(GPU_X)], x = *own;
    *own = (struct fast_results){gpu_fast_sin(x.sin),         gpu_fast_cos(x.cos),   gpu_fast_exp2(x.exp2),
                                 gpu_fast_log2(x.log2),       gpu_fast_sqrt(x.sqrt), gpu_fast_rsqrt(x.rsqrt),
                                 gpu_fast_div(x.div, x.rsqrt)};
}

GPU_KERNEL void round_exactly(struct exact_results *all, const double (*doubles)[3], const float (*floats)[3]) {
    size_t i = gpu_global_id(GPU_X);
    double a = doubles[i][0], b = doubles[i][1], c = doubles[i][2];
    float x = floats[i][0], y = floats[i][1], z = floats[i][2];
    all[i] = (struct exact_results){a * b + c, fma(a, b, c), a / b, sqrt(a), x * y + z, fmaf(x, y, z), x / y, sqrtf(x)};
}

GPU_KERNEL void halve(struct subnormal_results *to, const struct subnormal_results *from) {
    *to = (struct subnormal_results){from->half_double / 2, from->copied_double, from->half_float / 2,
                                     from->copied_float};
}

/// Each of these becomes a call that the source does not show, or that no GPU has an instruction for.
GPU_KERNEL void call_helpers(struct helper_results *all) {
    struct helper_results *own = &all[gpu_global_id(GPU_X)];
    unsigned __int128 dividend, divisor;
    memcpy(&dividend, own->quotient, sizeof dividend);
    memcpy(&divisor, own->remainder, sizeof divisor);
    unsigned __int128 quotient = dividend / divisor, remainder = dividend % divisor;
    memcpy(own->quotient, &quotient, sizeof quotient);
    memcpy(own->remainder, &remainder, sizeof remainder);
    double complex product = CMPLX(own->product[0], own->product[1]) * CMPLX(own->sine, 3);
    own->product[0] = creal(product);
    own->product[1] = cimag(product);
    own->sine = sin(own->sine);
}
