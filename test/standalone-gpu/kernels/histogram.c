#include <gpu.h>

enum { BINS = UINT8_MAX + 1 };

GPU_KERNEL void count_bytes(GPU_SLICE(const uint8_t) bytes, uint32_t *counts) {
    GPU_SHARED uint32_t block_counts[BINS];
    uint32_t thread = gpu_thread_idx(GPU_X), threads = gpu_block_dim(GPU_X);
    for (uint32_t bin = thread; bin < BINS; bin += threads) block_counts[bin] = 0;
    gpu_sync_threads();
    for (size_t i = gpu_global_id(GPU_X); i < bytes.length; i += gpu_global_dim(GPU_X))
        gpu_atomic_add(&block_counts[bytes.data[i]], 1);
    gpu_sync_threads();
    for (uint32_t bin = thread; bin < BINS; bin += threads) gpu_atomic_add(&counts[bin], block_counts[bin]);
}
