// Where a thread is.
#include "device/target.h"

INLINE uint32_t gpu_thread_idx(gpu_axis axis) { return __cgpu_target_thread_idx(axis); }
INLINE uint32_t gpu_block_idx(gpu_axis axis) { return __cgpu_target_block_idx(axis); }
INLINE uint32_t gpu_block_dim(gpu_axis axis) { return __cgpu_target_block_dim(axis); }
INLINE uint32_t gpu_grid_dim(gpu_axis axis) { return __cgpu_target_grid_dim(axis); }

INLINE size_t gpu_global_id(gpu_axis axis) {
    // With the size read first, ptxas makes a prologue that waits less.
    size_t size = gpu_block_dim(axis);
    return gpu_block_idx(axis) * size + gpu_thread_idx(axis);
}
INLINE size_t gpu_global_dim(gpu_axis axis) { return (size_t)gpu_grid_dim(axis) * gpu_block_dim(axis); }

INLINE uint32_t gpu_flat_thread_idx(void) {
    return (gpu_thread_idx(GPU_Z) * gpu_block_dim(GPU_Y) + gpu_thread_idx(GPU_Y)) * gpu_block_dim(GPU_X) +
           gpu_thread_idx(GPU_X);
}

INLINE uint32_t gpu_flat_block_dim(void) { return gpu_block_dim(GPU_X) * gpu_block_dim(GPU_Y) * gpu_block_dim(GPU_Z); }

INLINE uint32_t gpu_warp_size(void) { return __cgpu_target_warp_size(); }
INLINE uint32_t gpu_lane_id(void) { return __cgpu_target_lane_id(); }
INLINE uint32_t gpu_warp_id(void) { return gpu_flat_thread_idx() >> __builtin_ctz(gpu_warp_size()); }
INLINE uint32_t gpu_warp_count(void) {
    return (gpu_flat_block_dim() + gpu_warp_size() - 1) >> __builtin_ctz(gpu_warp_size());
}

INLINE void *gpu_dynamic_shared(void) { return __cgpu_target_dynamic_shared(); }
INLINE size_t gpu_dynamic_shared_size(void) { return __cgpu_target_dynamic_shared_size(); }
