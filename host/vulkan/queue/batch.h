// A command buffer, with what its commands need for as long as it may run.
#pragma once

#include "host/vulkan/api.h"

enum {
    QUEUE_DEPTH = 16,
    MAX_BATCH_COMMANDS = 256,
    MAX_STORAGE_BINDINGS = 64, ///< For one launch of another compiler's kernel.
};

/// A batch is full when it holds this much work, in threads launched plus 16-byte units copied.
#define MAX_BATCH_WORK (UINT64_C(1) << 26)

enum command_kind {
    COMMAND_NONE, ///< Needs no barrier: it is a timestamp, or a further part of the dispatch before it.
    COMMAND_COMPUTE,
    COMMAND_TRANSFER,
    COMMAND_UPLOAD, ///< This and the next are transfers that are long enough to be worth another queue.
    COMMAND_DOWNLOAD,
};

/// Start from zeros. Each part is created on first use.
struct batch {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    struct block *arguments; ///< For those that do not fit in the push constants.
    struct batch *ring;      ///< The first of a queue's batches, whose `arguments` has a slice for each. Or NULL.
    bool only_transfers;     ///< It is for a queue that cannot compute.
    uint32_t command_count, descriptor_count, argument_bytes;
    uint64_t work;
    VkPipeline bound_pipeline;
};

struct vulkan_context;

/// Empties a batch that is not running, and begins its command buffer.
gpu_status batch_begin(struct vulkan_context *context, struct batch *batch, uint32_t family,
                       VkCommandBufferUsageFlags usage);
/// Makes the batch's writes visible to the host, and ends its command buffer.
VkResult batch_end(struct vulkan_context *context, const struct batch *batch);
void batch_destroy(struct vulkan_context *context, struct batch *batch);

/// Orders what follows after all earlier commands of the queue. That is cheaper between two dispatches.
void batch_order(struct vulkan_context *context, const struct batch *batch, bool between_dispatches);
/// Counts a command. False if the batch has no room for one more, with its descriptors and arguments.
bool batch_count(struct batch *batch, uint64_t work);

gpu_status batch_allocate_set(struct vulkan_context *context, struct batch *batch, VkDescriptorSetLayout layout,
                              uint32_t binding_count, VkDescriptorSet *set);
/// Copies an argument block to where kernels can read it.
gpu_status batch_spill(struct vulkan_context *context, struct batch *batch, const void *arguments, uint32_t size,
                       uint64_t *address);
