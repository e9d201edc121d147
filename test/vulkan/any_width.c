// Built with --any-warp-size.
#include <gpu.h>

GPU_KERNEL void count_lanes(uint32_t (*counts)[2]) {
    counts[gpu_global_id(GPU_X)][0] = gpu_warp_size();
    counts[gpu_global_id(GPU_X)][1] = gpu_popcount(gpu_ballot(true));
}
