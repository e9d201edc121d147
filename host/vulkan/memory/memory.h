// A context's memory: a few large blocks that allocations share.
#pragma once

#include "host/vulkan/memory/block.h"

struct memory {
    struct block **blocks; ///< By address.
    size_t block_count;
    bool has_empty_blocks;
};

/// An offset in a block, as transfer commands and descriptors name it.
struct location {
    struct block *block;
    uint64_t offset;
};

gpu_status memory_allocate(gpu_context *context, struct allocation *allocation);
void memory_release(gpu_context *context, struct allocation *allocation);
/// Gives the driver back the empty blocks that no queued work can touch, but for one small one of each kind.
void memory_trim(struct vulkan_context *context);
void memory_close(struct vulkan_context *context);

/// Fails unless the range lies in one block.
gpu_status memory_locate(const struct vulkan_context *context, uint64_t address, uint64_t size, struct location *found);
/// False for host memory that is not this context's.
bool memory_locate_pinned(const struct vulkan_context *context, const void *host, size_t size, struct location *found);
/// Fails unless the range lies in one allocation.
gpu_status memory_check_range(gpu_context *context, uint64_t address, size_t size);
gpu_status memory_free_size(gpu_context *context, uint64_t *bytes);
