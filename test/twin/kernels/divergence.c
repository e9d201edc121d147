#include "mistakes.h"

#include <gpu.h>

/// In block 2, threads from `first` on take the other branch.
GPU_KERNEL void diverge(uint32_t split, uint32_t first, uint32_t *finished) {
    bool strays = gpu_block_idx(GPU_X) == 2 && gpu_thread_idx(GPU_X) >= first;
    uint64_t seen = 1;
    // clang-format off
#line 100
    if (split == TWO_BARRIERS && !strays) gpu_sync_threads();
    if (split == TWO_BARRIERS && strays) gpu_sync_threads();
    if (split == TWO_WARP_CALLS && !strays) seen = gpu_ballot(true);
    if (split == TWO_WARP_CALLS && strays) seen = gpu_ballot(true);
    if (split == WARP_CALL_AND_BARRIER && strays) seen = gpu_ballot(true);
    if (split == VOTE_AND_SHUFFLE) seen = strays ? gpu_ballot(true) : gpu_shfl_xor(1u, 1);
    gpu_sync_threads();
    // clang-format on
    gpu_atomic_add(finished, seen != 0);
}
