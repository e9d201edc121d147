// Records the dispatches of a pipeline.
#pragma once

#include "host/vulkan/context.h"

static inline uint64_t volume(gpu_dim3 size) { return (uint64_t)size.x * size.y * size.z; }

/// Does nothing if the batch already has it bound.
void dispatch_bind(struct vulkan_context *context, struct batch *batch, VkPipeline pipeline);

/// Whether one dispatch can take the launch's grid.
bool dispatch_is_whole(const struct adapter *adapter, const struct launch *launch);

/// Every device takes this many on each axis. So a part of no more is whole rows of the grid, or lies within one, and
/// its blocks' regions are consecutive.
enum { MAX_BUFFER_BLOCKS = 65535 };

/// A launch of a pipeline that has cgpu-cc's interface.
struct dispatch {
    VkPipeline pipeline;
    const struct launch *launch;
    uint64_t data; ///< The address of the module's.
    uint32_t argument_size;
    uint64_t private_buffer; ///< Its address, or 0 for none.
    uint32_t buffer_blocks;  ///< How many blocks it has room for.
};

/// Queues the grid, in as many parts as it needs.
gpu_status dispatch_grid(struct vulkan_context *context, const struct dispatch *dispatch);
