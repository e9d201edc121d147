// Kernels that use the runtime. nvcc builds its peers from this same file.
#include "shapes.h"

#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

GPU_KERNEL void store(uint32_t *to, uint32_t value) { *to = value; }

GPU_KERNEL void store_through(uint32_t *to, volatile uint32_t *temporary, uint32_t value) {
    *temporary = value;
    *to = *temporary;
}

/// One link of a chain. The first starts afresh.
GPU_KERNEL void advance(uint32_t *words, uint32_t link) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    words[i] = link ? words[i] * 3 + link : i;
}

GPU_KERNEL void scramble(uint32_t *words, uint32_t steps) {
    uint32_t word = words[gpu_global_id(GPU_X)];
    for (uint32_t i = 0; i < steps; i++) word = (word ^ word >> 7) * 31 + i;
    words[gpu_global_id(GPU_X)] = word;
}

GPU_KERNEL void print_lines(const float *values) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    printf("thread %u value %f\n", i, values[i]);
}

GPU_KERNEL void allocate(uint64_t *blocks, uint32_t seed, uint32_t least, uint32_t most) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    blocks[i] = (uint64_t)malloc(random_size(seed, i, least, most));
}

GPU_KERNEL void release(const uint64_t *blocks) { free((void *)blocks[gpu_global_id(GPU_X)]); }
