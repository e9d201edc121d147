// The kernels of the Vulkan backend's tests.
#include "arguments.h"

#include <gpu.h>
#include <math.h>
#include <stdio.h>

#define DEFINE_SUM(words)                                                      \
    GPU_KERNEL void sum_##words(uint32_t *sums, struct words_##words values) { \
        uint32_t sum = 0;                                                      \
        for (uint32_t i = 1; i < words; i++) sum = sum * 3 + values.word[i];   \
        sums[values.word[0]] = sum;                                            \
    }
ARGUMENT_SIZES(DEFINE_SUM)

/// Adds 1 to each block's own counter, if the block sees the right grid.
GPU_KERNEL void count_blocks(uint32_t *counts, uint32_t x, uint32_t y, uint32_t z) {
    size_t block = gpu_block_idx(GPU_X) + (size_t)x * (gpu_block_idx(GPU_Y) + (size_t)y * gpu_block_idx(GPU_Z));
    counts[block] += gpu_grid_dim(GPU_X) == x && gpu_grid_dim(GPU_Y) == y && gpu_grid_dim(GPU_Z) == z;
}

GPU_KERNEL void find_last_id(uint64_t *last) {
    if (gpu_global_id(GPU_X) + 1 == gpu_global_dim(GPU_X)) *last = gpu_global_id(GPU_X);
}

/// Each warp copies a run of its own, striding by its width. Word 0 of `widths` is that width; word 1 is a count of
/// lanes.
GPU_KERNEL void copy_by_warps(uint32_t *to, uint32_t run_length, uint32_t *widths) {
    uint32_t lanes = gpu_popcount(true);
    for (uint32_t i = gpu_lane_id(); i < run_length; i += gpu_warp_size()) to[gpu_warp_id() * run_length + i] += i + 1;
    if (gpu_flat_thread_idx() != 0) return;
    widths[0] = gpu_warp_size();
    widths[1] = lanes;
}

/// It makes no warp call.
GPU_KERNEL void number_lanes(uint32_t (*numbers)[3]) {
    uint32_t *own = numbers[gpu_flat_thread_idx()];
    own[0] = gpu_warp_size();
    own[1] = gpu_warp_id();
    own[2] = gpu_lane_id();
}

/// Its only warp call needs no feature.
GPU_KERNEL void swap_in_pairs(uint32_t *words) {
    uint32_t thread = gpu_flat_thread_idx(), other = words[thread ^ 1];
    gpu_sync_warp();
    words[thread] = other;
}

/// Passes a byte from the far end of each kind of shared memory between two threads.
GPU_KERNEL void use_all_shared(uint32_t *result) {
    GPU_SHARED uint8_t fixed[1001];
    uint8_t *dynamic = gpu_dynamic_shared();
    size_t last = gpu_dynamic_shared_size() - 1;
    if (gpu_flat_thread_idx() == 1) {
        fixed[1000 - *result] = 3;
        dynamic[last] = 4;
    }
    gpu_sync_threads();
    if (gpu_flat_thread_idx() == 0) *result = (uint32_t)last * 100 + fixed[1000] * 10 + dynamic[last];
}

GPU_KERNEL void calculate_floats(float *values) {
    float *v = values + gpu_global_id(GPU_X) * 3, a = v[0], b = v[1], c = v[2];
    v[0] = fmaf(a, b, c);
    v[1] = a / b;
    v[2] = sqrtf(a);
}

GPU_KERNEL void calculate_doubles(double *values) {
    double *v = values + gpu_global_id(GPU_X) * 3, a = v[0], b = v[1], c = v[2];
    v[0] = fma(a, b, c);
    v[1] = a / b;
    v[2] = sqrt(a);
}

GPU_KERNEL void halve_and_copy(float *floats, double *doubles, float half) {
    floats[0] *= half;
    doubles[0] *= half;
    floats[1] = floats[2];
    doubles[1] = doubles[2];
}

GPU_KERNEL void print_float(float value) { printf("%.3f\n", value * 2); }

GPU_KERNEL void store_narrow(uint8_t *bytes, uint16_t *halves, float *sum) {
    uint32_t i = gpu_flat_thread_idx();
    bytes[i] = (uint8_t)(i + 1);
    halves[i] = (uint16_t)(i + 1000);
    gpu_atomic_add(sum, 0.5F);
}

static const char *const names[] = {"zero", "one", "two"};
_Alignas(4096) uint32_t large[100000] = {[70000] = 7};
uint32_t *into_large = &large[70000];

GPU_KERNEL void read_globals(uint32_t *results, uint32_t index) {
    results[0] = (uint32_t)names[index][1];
    results[1] = (*into_large)++;
    results[2] = large[index * 10000] + large[99999];
}

static uint32_t count_leaves(const volatile uint32_t *depth) {
    volatile uint32_t below = *depth - 1;
    return *depth ? count_leaves(&below) + count_leaves(&below) : 1;
}

GPU_KERNEL void recurse(uint32_t *values) {
    uint32_t *value = values + gpu_global_id(GPU_X);
    *value = count_leaves(value);
}
