// Kernels that use the runtime. nvcc builds its peers from this same file.
#include "shapes.h"

#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

GPU_KERNEL void store(uint32_t *to, uint32_t value) { *to = value; }

GPU_KERNEL void print_lines(const float *values) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    printf("thread %u value %f\n", i, values[i]);
}

GPU_KERNEL void allocate(uint64_t *blocks, uint32_t seed, uint32_t least, uint32_t most) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    blocks[i] = (uint64_t)malloc(random_size(seed, i, least, most));
}

GPU_KERNEL void release(const uint64_t *blocks) { free((void *)blocks[gpu_global_id(GPU_X)]); }
