#include <gpu.h>
#include <stdio.h>

/// Each result is inexact or subnormal. The block's size is a constant to Vulkan's driver, which folds the last two.
GPU_KERNEL void calculate(float *values) {
    if (gpu_global_id(GPU_X) != 0) return;
    float size = (float)gpu_block_dim(GPU_X);
    values[0] += 0x1p-30f;
    values[1] -= 0x1p-30f;
    values[2] /= 3;
    values[3] *= 0.5f;
    values[4] = size + 0x1p-30f;
    values[5] = size - 0x1p-30f;
    printf("%.0f %.25f\n", 2.5, 0.1);
}
