// One VkDeviceMemory under one VkBuffer.
#pragma once

#include "host/vulkan/memory/spans.h"
#include "host/vulkan/queue/queue.h"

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
    struct clock used; ///< After this, no queued work uses its free parts.
};

gpu_status block_create(struct vulkan_context *context, enum block_kind kind, uint64_t size, struct block **block);
void block_destroy(struct vulkan_context *context, struct block *block);

/// Whether the host reads pinned memory as fast as any other.
bool memory_caches_pinned(const struct adapter *adapter);
