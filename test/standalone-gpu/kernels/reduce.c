#include <gpu.h>

/// A tree in dynamic shared memory, for a block of any size.
GPU_KERNEL void sum_blocks(GPU_SLICE(const int32_t) values, int64_t *block_sums) {
    int64_t *partial = gpu_dynamic_shared();
    uint32_t thread = gpu_thread_idx(GPU_X);
    size_t i = gpu_global_id(GPU_X);
    partial[thread] = i < values.length ? values.data[i] : 0;
    for (uint32_t left = gpu_block_dim(GPU_X); left > 1; left = (left + 1) / 2) {
        gpu_sync_threads();
        if (thread < left / 2) partial[thread] += partial[thread + (left + 1) / 2];
    }
    if (thread == 0) block_sums[gpu_block_idx(GPU_X)] = partial[0];
}

GPU_KERNEL void reduce_warps(GPU_SLICE(const int32_t) values, uint32_t *sum, int32_t *least, int32_t *most) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= values.length) return;
    uint32_t warp_sum = gpu_warp_reduce_sum((uint32_t)values.data[i]);
    int32_t warp_least = gpu_warp_reduce_min(values.data[i]), warp_most = gpu_warp_reduce_max(values.data[i]);
    if (gpu_lane_id() != 0) return;
    gpu_atomic_add(sum, warp_sum);
    gpu_atomic_min(least, warp_least);
    gpu_atomic_max(most, warp_most);
}
