// What the algorithms' kernels share. Each block works through one segment of the input.
#pragma once

#include "../layout.h"

#include <gpu/collective.h>

#define KERNEL GPU_KERNEL GPU_BLOCK_SIZE(BLOCK_THREADS)
/// A kernel passes constants to its helpers, so each must be merged into it.
#define HELPER static inline __attribute__((always_inline))

HELPER size_t segment_start(size_t segment) { return gpu_block_idx(GPU_X) * segment; }

/// The number of elements from `first` to `end`, or `limit` if there are more.
HELPER uint32_t at_most(uint32_t limit, size_t first, size_t end) {
    return end - first < limit ? (uint32_t)(end - first) : limit;
}

HELPER size_t segment_end(size_t segment, size_t count) {
    size_t end = segment_start(segment) + segment;
    return end < count ? end : count;
}
