// A context's memory: a few large blocks, each one VkDeviceMemory under one VkBuffer, that allocations share.
#pragma once

#include "host/vulkan/device/adapter.h"
#include "host/vulkan/memory/spans.h"

enum block_kind {
    BLOCK_DEVICE,
    BLOCK_HOST,      ///< Coherent, for pinned and mapped memory.
    BLOCK_STAGING,   ///< Cached if the device has such memory, even where that is not coherent.
    BLOCK_ARGUMENTS, ///< Written by the host and read by kernels, so on the device if the host can reach it there.
};

struct block {
    enum block_kind kind;
    VkDeviceMemory memory;
    VkBuffer buffer;
    uint64_t address; ///< Of the buffer's first byte, as are `host` and every offset.
    unsigned char *host;
    uint64_t size;
    bool coherent;
    bool dedicated; ///< Made for one large allocation.
    struct spans spans;
    uint64_t serial; ///< An empty block can be destroyed after this.
};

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

struct vulkan_context;

gpu_status block_create(struct vulkan_context *context, enum block_kind kind, uint64_t size, struct block **block);
void block_destroy(struct vulkan_context *context, struct block *block);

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
