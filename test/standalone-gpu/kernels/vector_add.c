#include <gpu.h>

GPU_KERNEL void add(const float *a, const float *b, float *sum, uint32_t count) {
    size_t i = gpu_global_id(GPU_X);
    if (i < count) sum[i] = a[i] + b[i];
}

GPU_KERNEL void scale_and_add(float scale, GPU_SLICE(const float) x, GPU_SLICE(float) y) {
    for (size_t i = gpu_global_id(GPU_X); i < y.length; i += gpu_global_dim(GPU_X))
        gpu_at(y, i) += scale * gpu_at(x, i);
}
