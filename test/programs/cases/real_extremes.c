// Every way to ask for the lesser or the greater of reals puts -0 below +0, and treats a NaN as it says.
#include <gpu.h>
#include <math.h>
#include <stdio.h>

volatile float zero = 0, nothing = NAN;
float low = 0.0f, high = -0.0f;
double wide_low = 0.0, wide_high = -0.0;
_Float16 halves[2] = {0, 5};

int main(void) {
    GPU_SHARED float shared;
    float own = 0;
    shared = 0;
    gpu_atomic_min(&low, -zero);
    gpu_atomic_max_explicit(&high, zero, GPU_ACQ_REL);
    gpu_atomic_min(&wide_low, -zero);
    gpu_atomic_max(&wide_high, zero);
    gpu_atomic_min(&shared, -zero);
    gpu_atomic_min(&own, -zero);
    gpu_atomic_min(&halves[0], (_Float16)-zero);
    float before = gpu_atomic_max(&low, nothing);
    printf("%g %g %g %g %g %g %g %g %g\n", low, high, wide_low, wide_high, shared, own, (float)halves[0],
           (float)halves[1], before);

    gpu_float4 zeros = {zero, -zero, zero, nothing}, numbers = {3, zero - 2, 7, 1};
    printf("%g %g %g %g\n", __builtin_reduce_min(zeros), __builtin_reduce_max(-zeros), __builtin_reduce_min(numbers),
           __builtin_reduce_max(numbers));
    printf("%d %g %g %g\n", isnan(__builtin_reduce_minimum(zeros)), __builtin_reduce_maximum(numbers),
           __builtin_elementwise_minimum(zero, -zero), __builtin_elementwise_maximumnum(nothing, -zero));
}
