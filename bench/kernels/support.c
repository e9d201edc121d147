// Kernels that make inputs, and those that have no peer from another compiler.
#include "shapes.h"

#include <gpu.h>
#include <stdlib.h>

GPU_KERNEL void fill_bits(GPU_SLICE(uint32_t) words, uint32_t seed) {
    size_t i = gpu_global_id(GPU_X);
    if (i < words.length) words.data[i] = random_bits(seed, i);
}

GPU_KERNEL void fill_reals(GPU_SLICE(float) reals, uint32_t seed) {
    size_t i = gpu_global_id(GPU_X);
    if (i < reals.length) reals.data[i] = random_real(seed, i);
}

GPU_KERNEL void copy_vectors(gpu_uint4 *restrict to, const gpu_uint4 *restrict from) {
    to[gpu_global_id(GPU_X)] = from[gpu_global_id(GPU_X)];
}

/// The loop's bound is not the slices' length, so that the compiler has to keep both checks.
GPU_KERNEL void saxpy_slices(GPU_SLICE(float) y, GPU_SLICE(const float) x, float a, uint32_t n) {
    size_t i = gpu_global_id(GPU_X);
    if (i < n) gpu_at(y, i) = a * gpu_at(x, i) + gpu_at(y, i);
}

/// A random half of the threads swap their block for one of another size, which scatters the free space.
GPU_KERNEL void churn(uint64_t *blocks, uint32_t seed, uint32_t *failures) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    if (random_bits(seed, i) % 2) return;
    free((void *)blocks[i]);
    blocks[i] = (uint64_t)malloc(random_size(seed, i, SMALLEST_BLOCK, LARGEST_BLOCK));
    if (!blocks[i]) gpu_atomic_add(failures, 1);
}

/// Allocates until any thread has failed, and counts the bytes that each thread asked for and got.
GPU_KERNEL void exhaust(uint64_t *bytes, uint32_t seed, uint32_t *failures) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    uint64_t got = 0;
    while (gpu_atomic_load(failures) == 0) {
        uint32_t size = random_size(seed++, i, SMALLEST_BLOCK, LARGEST_BLOCK);
        if (malloc(size))
            got += size; // NOLINT(clang-analyzer-unix.Malloc): the blocks are kept, to fill the heap.
        else
            gpu_atomic_add(failures, 1);
    }
    bytes[i] = got;
}
