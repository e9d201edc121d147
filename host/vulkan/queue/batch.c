#include "host/vulkan/queue/batch.h"

#include "common/spirv_interface.h"
#include "host/vulkan/context.h"

enum { BATCH_DESCRIPTORS = 4 * MAX_BATCH_COMMANDS, BATCH_ARGUMENT_BYTES = 64 << 10 };

/// One side of a barrier.
struct scope {
    VkPipelineStageFlags stages;
    VkAccessFlags reads, writes;
};

static const struct scope compute = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                                     VK_ACCESS_SHADER_WRITE_BIT};
static const struct scope transfer = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                                      VK_ACCESS_TRANSFER_WRITE_BIT};
static const struct scope host = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0};

static struct scope everything(const struct batch *batch) {
    if (batch->only_transfers) return transfer;
    return (struct scope){compute.stages | transfer.stages, compute.reads | transfer.reads,
                          compute.writes | transfer.writes};
}

static void record_barrier(struct vulkan_context *context, const struct batch *batch, struct scope before,
                           struct scope after) {
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = before.writes,
                               .dstAccessMask = after.reads | after.writes};
    context->vk.CmdPipelineBarrier(batch->commands, before.stages, after.stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void batch_order(struct vulkan_context *context, const struct batch *batch, bool between_dispatches) {
    struct scope both_sides = between_dispatches ? compute : everything(batch);
    record_barrier(context, batch, both_sides, both_sides);
}

gpu_status batch_begin(struct vulkan_context *context, struct batch *batch, uint32_t family,
                       VkCommandBufferUsageFlags usage) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    if (!batch->pool) TRY(DEVICE_CALL(context, CreateCommandPool, &pool, NULL, &batch->pool));
    VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = batch->pool, .commandBufferCount = 1};
    if (!batch->commands) TRY(DEVICE_CALL(context, AllocateCommandBuffers, &buffer, &batch->commands));
    TRY(DEVICE_CALL(context, ResetCommandPool, batch->pool, 0));
    if (batch->descriptor_count) TRY(DEVICE_CALL(context, ResetDescriptorPool, batch->descriptors, 0));
    *batch = (struct batch){.pool = batch->pool,
                            .commands = batch->commands,
                            .descriptors = batch->descriptors,
                            .arguments = batch->arguments,
                            .ring = batch->ring,
                            .only_transfers = family != context->adapter->queue_family};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    return vulkan_check("vkBeginCommandBuffer", context->vk.BeginCommandBuffer(batch->commands, &begin));
}

VkResult batch_end(struct vulkan_context *context, const struct batch *batch) {
    record_barrier(context, batch, everything(batch), host);
    return context->vk.EndCommandBuffer(batch->commands);
}

void batch_destroy(struct vulkan_context *context, struct batch *batch) {
    context->vk.DestroyCommandPool(context->device, batch->pool, NULL);
    context->vk.DestroyDescriptorPool(context->device, batch->descriptors, NULL);
    block_destroy(context, batch->arguments);
}

bool batch_count(struct batch *batch, uint64_t work) {
    batch->command_count++;
    batch->work += smaller(work, MAX_BATCH_WORK);
    return batch->command_count < MAX_BATCH_COMMANDS && batch->work < MAX_BATCH_WORK &&
           batch->descriptor_count + MAX_STORAGE_BINDINGS <= BATCH_DESCRIPTORS &&
           batch->argument_bytes + MANIFEST_MAX_ARGUMENT_BYTES <= BATCH_ARGUMENT_BYTES;
}

gpu_status batch_allocate_set(struct vulkan_context *context, struct batch *batch, VkDescriptorSetLayout layout,
                              uint32_t binding_count, VkDescriptorSet *set) {
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BATCH_DESCRIPTORS};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = BATCH_DESCRIPTORS,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    if (!batch->descriptors) TRY(DEVICE_CALL(context, CreateDescriptorPool, &pool, NULL, &batch->descriptors));
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = batch->descriptors,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    batch->descriptor_count += binding_count;
    return DEVICE_CALL(context, AllocateDescriptorSets, &info, set);
}

gpu_status batch_spill(struct vulkan_context *context, struct batch *batch, const void *arguments, uint32_t size,
                       uint64_t *address) {
    struct batch *owner = batch->ring ? batch->ring : batch;
    uint64_t slices = batch->ring ? QUEUE_DEPTH : 1, slice = (uint64_t)(batch - owner) * BATCH_ARGUMENT_BYTES;
    if (!owner->arguments)
        TRY(block_create(context, BLOCK_ARGUMENTS, slices * BATCH_ARGUMENT_BYTES + ALLOCATION_ALIGNMENT,
                         &owner->arguments));
    const struct block *block = owner->arguments;
    *address = round_up(block->address, ALLOCATION_ALIGNMENT) + slice + batch->argument_bytes;
    memcpy(block->host + (*address - block->address), arguments, size);
    batch->argument_bytes += (uint32_t)round_up(size, SPIRV_SPILL_ALIGNMENT);
    return GPU_SUCCESS;
}
