// The reports of misused tiles.
#pragma once

#include "device/matrix/layer.h"

static inline INLINE void check_full_warp(const char *site) {
    if (!__cgpu_is_checked()) return;
    if (__cgpu_target_ballot(true, site) != UINT64_MAX >> (GPU_MAX_WARP_SIZE - gpu_warp_size()))
        __cgpu_fail(GPU_FAILURE_PANIC, site, "a tile needs every lane of a full warp", 0, 0);
}

/// Of the memory that a warp tile moves to or from. `run` is the tile's bytes that lie together, which in a column of a
/// narrow warp's tile are fewer than a chunk.
static inline INLINE void check_tile_memory(const void *memory, size_t stride, uint32_t run, const char *site) {
    if (!__cgpu_is_checked()) return;
    check_full_warp(site);
    if ((uintptr_t)memory % (run < CHUNK_BYTES ? run : CHUNK_BYTES) || stride % CHUNK_BYTES)
        __cgpu_fail(GPU_FAILURE_PANIC, site, "a tile's address and stride must be multiples of 16 bytes", 0, 0);
}

/// In every build, since a kernel's GPU_BLOCK_SIZE decides it at no cost.
static inline INLINE void check_block_size(const char *site) {
    if (gpu_flat_block_dim() % PRODUCT_THREADS)
        __cgpu_fail(GPU_FAILURE_PANIC, site, "shared tiles need a block whose size is a multiple of 128", 0, 0);
}

static inline INLINE void check_shared_tile(__cgpu_shared_tile tile, const char *site) {
    if (__cgpu_is_checked() && (uintptr_t)tile.memory % CHUNK_BYTES)
        __cgpu_fail(GPU_FAILURE_PANIC, site, "a shared tile's address must be a multiple of 16 bytes", 0, 0);
}
