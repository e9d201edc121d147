#include "affine.h"

#include <gpu/collective.h>

/// A thread whose input is zero returns first.
GPU_KERNEL void over_warps(struct results *results, const uint64_t *inputs) {
    uint64_t bits = inputs[gpu_flat_thread_idx()];
    if (bits == 0) return;
    struct results *own = &results[gpu_flat_thread_idx()];
    own->reduced = own->total = gpu_warp_reduce(affine_of(bits), compose);
    own->inclusive = gpu_warp_scan_inclusive(affine_of(bits), compose);
    own->exclusive = gpu_warp_scan_exclusive(affine_of(bits), compose, AFFINE_IDENTITY);
    own->sum = gpu_warp_reduce_sum((int16_t)bits);
    own->min = gpu_warp_reduce_min((int32_t)bits);
    own->max = gpu_warp_reduce_max((int32_t)bits);
    own->unsigned_min = gpu_warp_reduce_min((uint32_t)bits);
    own->unsigned_max = gpu_warp_reduce_max((uint32_t)bits);
    own->sum_inclusive = gpu_warp_sum_inclusive((int64_t)bits / 1024);
    own->sum_exclusive = gpu_warp_sum_exclusive((int64_t)bits / 1024);
    own->real_max = gpu_warp_reduce_max(real_of(bits));
}

GPU_KERNEL GPU_LAUNCH_BOUNDS(1024) void over_block(struct results *results, const uint64_t *inputs) {
    uint64_t bits = inputs[gpu_flat_thread_idx()];
    struct results *own = &results[gpu_flat_thread_idx()];
    own->reduced = gpu_block_reduce(affine_of(bits), compose);
    own->inclusive = gpu_block_scan_inclusive(affine_of(bits), compose);
    own->exclusive = gpu_block_scan_exclusive(affine_of(bits), compose, AFFINE_IDENTITY, &own->total);
    // One place that calls, twice running: the second call must not disturb what the first is still reading.
    GPU_UNROLL_BY(1)
    for (int32_t scale = 2; scale > 0; scale--) own->sum = gpu_block_reduce_sum((int16_t)bits * scale);
    own->min = gpu_block_reduce_min((int32_t)bits);
    own->max = gpu_block_reduce_max((int32_t)bits);
    own->unsigned_min = gpu_block_reduce_min((uint32_t)bits);
    own->unsigned_max = gpu_block_reduce_max((uint32_t)bits);
    own->sum_inclusive = gpu_block_sum_inclusive((int64_t)bits / 1024);
    own->sum_exclusive = gpu_block_sum_exclusive((int64_t)bits / 1024, NULL);
    own->real_max = gpu_block_reduce_max(real_of(bits));
}

/// Reverses the vectors of each row of 64, with the next row's copy under way meanwhile.
GPU_KERNEL GPU_BLOCK_SIZE(64) void reverse_rows(float *output, const float *input, uint32_t rows) {
    enum { ROW = 64, VECTOR = 4 };
    GPU_SHARED gpu_float4 stages[2][ROW];
    uint32_t thread = gpu_thread_idx(GPU_X);
    gpu_prefetch(input + thread * VECTOR);
    gpu_copy_async(&stages[0][thread], input + thread * VECTOR);
    gpu_copy_commit();
    for (uint32_t row = 0; row < rows; row++) {
        if (row + 1 < rows) gpu_copy_async(&stages[(row + 1) % 2][thread], input + ((row + 1) * ROW + thread) * VECTOR);
        gpu_copy_commit();
        gpu_copy_wait(1);
        gpu_sync_threads();
        float *to = output + (row * ROW + thread) * VECTOR;
        if (row % 2)
            gpu_store_float4(to, gpu_load_float4(&stages[1][ROW - 1 - thread]));
        else
            gpu_store_uint4(to, gpu_load_uint4(&stages[0][ROW - 1 - thread]));
        gpu_sync_threads();
    }
}
