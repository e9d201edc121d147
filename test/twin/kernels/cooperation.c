#include <gpu.h>

/// A warp for each row. Nothing here has a vector product unless lanes run together.
GPU_KERNEL void scale_rows(float *data, uint32_t length) {
    GPU_SHARED float firsts[1024];
    float *row = data + gpu_global_id(GPU_X) / gpu_warp_size() * length;
    firsts[gpu_thread_idx(GPU_X)] = row[gpu_lane_id()];
    gpu_sync_threads();
    for (uint32_t i = gpu_lane_id(); i < length; i += gpu_warp_size())
        row[i] *= gpu_warp_reduce_sum(firsts[gpu_thread_idx(GPU_X)] + row[i]);
}
