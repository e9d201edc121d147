// Where a kernel takes `leaves`, the threads for which that is nonzero return first.
#include "warps.h"

#include <gpu.h>

GPU_KERNEL void describe_lanes(struct lane *lanes) {
    lanes[gpu_flat_thread_idx()] =
        (struct lane){gpu_warp_size(), gpu_lane_id(), gpu_warp_id(), gpu_warp_count(), gpu_popcount(true)};
}

GPU_KERNEL void copy_by_warps(uint32_t *to, const uint32_t *from, uint32_t row_size) {
    uint32_t row = gpu_warp_id() * row_size;
    for (uint32_t i = gpu_lane_id(); i < row_size; i += gpu_warp_size()) to[row + i] = from[row + i];
}

/// A block's index is its distance.
GPU_KERNEL void shuffle_words(uint32_t (*moved)[PATTERN_COUNT], const uint32_t *leaves) {
    uint32_t own = gpu_thread_idx(GPU_X), distance = gpu_block_idx(GPU_X);
    if (leaves[own]) return;
    uint32_t *results = moved[gpu_global_id(GPU_X)];
    results[DOWN] = gpu_shfl_down(own, distance);
    results[UP] = gpu_shfl_up(own, distance);
    results[XOR] = gpu_shfl_xor(own, distance);
    results[BROADCAST] = gpu_shfl_broadcast(own, distance);
}

/// Each lane names its own source.
GPU_KERNEL void shuffle_cargo(struct cargo *cargo, const uint32_t *sources) {
    struct cargo *own = &cargo[gpu_thread_idx(GPU_X)];
    uint32_t source = sources[gpu_thread_idx(GPU_X)];
    own->real = gpu_shfl_broadcast(own->real, source);
    own->word = gpu_shfl_broadcast(own->word, source);
    own->byte = gpu_shfl_broadcast(own->byte, source);
    own->parcel = gpu_shfl_broadcast(own->parcel, source);
}

GPU_KERNEL void vote(struct votes *votes, const uint64_t *values, const uint32_t *leaves) {
    uint32_t own = gpu_thread_idx(GPU_X);
    if (leaves[own]) return;
    uint64_t value = values[own];
    votes[own].ballot = gpu_ballot(value);
    votes[own].all = gpu_all(value);
    votes[own].any = gpu_any(value);
    votes[own].count = gpu_popcount(value);
    votes[own].uniform = gpu_uniform(value);
}

#define REDUCE(field)                                        \
    results->sum.field = gpu_warp_reduce_sum(values->field); \
    results->min.field = gpu_warp_reduce_min(values->field); \
    results->max.field = gpu_warp_reduce_max(values->field)

GPU_KERNEL void reduce(struct reductions *results, const struct numbers *values, const uint32_t *leaves) {
    if (leaves[gpu_thread_idx(GPU_X)]) return;
    results += gpu_thread_idx(GPU_X);
    values += gpu_thread_idx(GPU_X);
    REDUCE(i32);
    REDUCE(u32);
    REDUCE(i64);
    REDUCE(u64);
    REDUCE(f32);
    REDUCE(f64);
}

/// Warp n rotates its values through shared memory n + 1 times, so that the warps are never in step.
GPU_KERNEL void rotate_in_warps(uint32_t *values) {
    GPU_SHARED uint32_t cells[256];
    uint32_t own = gpu_thread_idx(GPU_X), value = own;
    uint32_t next = own - gpu_lane_id() + (gpu_lane_id() + 1) % gpu_warp_size();
    for (uint32_t round = 0; round <= gpu_warp_id(); round++) {
        cells[own] = value;
        gpu_sync_warp();
        value = cells[next];
        gpu_sync_warp();
    }
    values[own] = value;
}
