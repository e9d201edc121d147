#include <gpu.h>

GPU_KERNEL void add(float *sum, const float *a, const float *b, uint32_t count) {
    size_t i = gpu_global_id(GPU_X);
    if (i < count) sum[i] = a[i] + b[i];
}
