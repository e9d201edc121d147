// The steps that the scans of gpu/collective.h are made of.
#include "device/target.h"

#include <gpu/collective.h>

static NOINLINE uint32_t lane_before_with_gaps(gpu_warp_mask live, uint32_t distance, uint32_t own) {
    gpu_warp_mask earlier = live & (((gpu_warp_mask)1 << own) - 1);
    uint32_t rank = (uint32_t)__builtin_popcountll(earlier);
    if (rank < distance) return own;
    for (uint32_t skipped = distance; skipped < rank; skipped++) earlier &= earlier - 1;
    return (uint32_t)__builtin_ctzll(earlier);
}

INLINE uint32_t __cgpu_lane_before(gpu_warp_mask live, uint32_t distance) {
    uint32_t own = gpu_lane_id();
    bool has_gaps = (live & (live + 1)) != 0;
    if (has_gaps) return lane_before_with_gaps(live, distance, own);
    return own >= distance ? own - distance : own;
}

INLINE bool __cgpu_ends_warp(void) {
    return gpu_lane_id() == gpu_warp_size() - 1 || gpu_flat_thread_idx() == gpu_flat_block_dim() - 1;
}
