// Keeps memory busy while a block computes or waits, by fetching for a later one.
#include "device/attributes.h"

#include <gpu/collective.h>

enum { CACHE_LINE = 128 };

INLINE void __cgpu_prefetch_later_tile(const void *input, size_t size, uint32_t tile_size, uint32_t blocks_ahead) {
    uint32_t within = gpu_thread_idx(GPU_X) * CACHE_LINE;
    size_t at = ((size_t)gpu_block_idx(GPU_X) + blocks_ahead) * tile_size + within;
    if (within < tile_size && at < size) gpu_prefetch((const char *)input + at);
}
