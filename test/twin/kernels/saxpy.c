#include <gpu.h>

GPU_KERNEL void with_pointers(float *y, const float *x, float a, size_t n) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= n) return;
    y[i] += a * x[i];
}

GPU_KERNEL void with_int_index(float *y, const float *x, float a, int n) {
    int i = (int)(gpu_block_idx(GPU_X) * gpu_block_dim(GPU_X) + gpu_thread_idx(GPU_X));
    if (i < n) y[i] += a * x[i];
}

GPU_KERNEL void with_slices(GPU_SLICE(float) y, GPU_SLICE(const float) x, float a) {
    size_t i = gpu_global_id(GPU_X);
    if (i < y.length) gpu_at(y, i) += a * gpu_at(x, i);
}
