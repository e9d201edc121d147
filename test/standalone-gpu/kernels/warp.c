#include "warp.h"

#include <gpu.h>

/// Each block shuffles by its own distance.
GPU_KERNEL void use_warp(const struct lane_input *inputs, struct lane_result *results, uint32_t distance_step) {
    struct lane_input input = inputs[gpu_global_id(GPU_X)];
    if (input.returns_early) return;
    struct lane_result *result = &results[gpu_global_id(GPU_X)];
    uint32_t distance = gpu_block_idx(GPU_X) * distance_step;
    result->width = gpu_warp_size();
    result->lane = gpu_lane_id();
    result->warp = gpu_warp_id();
    result->down = gpu_shfl_down((uint32_t)input.value, distance);
    result->up = gpu_shfl_up((uint32_t)input.value, distance);
    result->butterfly = gpu_shfl_xor((uint32_t)input.value, distance);
    result->broadcast = gpu_shfl_broadcast(input.value, distance);
    result->ballot = gpu_ballot(input.vote);
    result->popcount = gpu_popcount(input.vote);
    result->all = gpu_all(input.vote);
    result->any = gpu_any(input.vote);
    result->uniform = gpu_uniform(input.vote);
    result->least = gpu_warp_reduce_min(input.value);
    result->sum = gpu_warp_reduce_sum((float)(int16_t)input.value);
}
