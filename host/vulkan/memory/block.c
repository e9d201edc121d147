#include "host/vulkan/memory/block.h"

#include "host/vulkan/context.h"
#include "host/vulkan/device/headroom.h"

#include <inttypes.h>
#include <stdlib.h>

/// How well a memory type suits a kind of block, or 0 if it cannot serve.
static int rate_type(enum block_kind kind, VkMemoryPropertyFlags flags) {
    const VkMemoryPropertyFlags plain = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    bool local = flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, visible = flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    bool coherent = flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, cached = flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    if (flags & ~plain) return 0;
    if (kind == BLOCK_DEVICE) return 1 + 2 * local + !visible;
    if (!visible || (kind != BLOCK_STAGING && !coherent)) return 0;
    if (kind == BLOCK_ARGUMENTS) return 1 + local;
    return 1 + 4 * cached + 2 * coherent + !local;
}

/// Returns whether any can serve.
static bool choose_type(const VkPhysicalDeviceMemoryProperties *memory, enum block_kind kind, uint32_t allowed,
                        uint32_t *type) {
    int best = 0;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        int rating = allowed >> i & 1 ? rate_type(kind, memory->memoryTypes[i].propertyFlags) : 0;
        if (rating <= best) continue;
        best = rating;
        *type = i;
    }
    return best > 0;
}

bool memory_caches_pinned(const struct adapter *adapter) {
    uint32_t type = 0;
    return choose_type(&adapter->memory, BLOCK_HOST, UINT32_MAX, &type) &&
           adapter->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

static gpu_status allocate_as(struct vulkan_context *context, struct block *block, uint64_t size, uint32_t type_index) {
    const VkPhysicalDeviceMemoryProperties *memory = &context->adapter->memory;
    // A driver that knows the memory's one buffer can place it better, which speeds up scattered reads.
    VkMemoryDedicatedAllocateInfo dedicated = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                               .buffer = block->buffer};
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .pNext = block->kind == BLOCK_DEVICE ? &dedicated : NULL,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type_index};
    const VkMemoryType *type = &memory->memoryTypes[type_index];
    if (size > memory->memoryHeaps[type->heapIndex].size)
        return fail(GPU_ERROR_OUT_OF_MEMORY, "the memory heap has only %" PRIu64 " bytes",
                    (uint64_t)memory->memoryHeaps[type->heapIndex].size);
    block->coherent = type->propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkDeviceMemory allocated = VK_NULL_HANDLE;
    TRY(DEVICE_CALL(context, AllocateMemory, &info, NULL, &allocated));
    block->memory = allocated;
    return GPU_SUCCESS;
}

/// An integrated GPU's heaps are all the same memory, so when one is full the best type of the others will do.
static gpu_status allocate(struct vulkan_context *context, struct block *block, VkMemoryRequirements needs) {
    const struct adapter *adapter = context->adapter;
    const VkMemoryType *types = adapter->memory.memoryTypes;
    uint32_t allowed = needs.memoryTypeBits, type = 0;
    if (!choose_type(&adapter->memory, block->kind, allowed, &type))
        return fail(GPU_ERROR_UNSUPPORTED, "the device has no memory type that suits a buffer");
    bool is_mapped = block->kind != BLOCK_DEVICE || adapter->kind == GPU_DEVICE_SOFTWARE;
    TRY(headroom_for_memory(is_mapped ? needs.size : 0));
    for (;;) {
        gpu_status status = allocate_as(context, block, needs.size, type);
        if (status != GPU_ERROR_OUT_OF_MEMORY || adapter->kind != GPU_DEVICE_INTEGRATED) return status;
        for (uint32_t i = 0; i < adapter->memory.memoryTypeCount; i++)
            if (types[i].heapIndex == types[type].heapIndex) allowed &= ~(1u << i);
        if (!choose_type(&adapter->memory, block->kind, allowed, &type)) return status;
    }
}

static gpu_status back_block(struct vulkan_context *context, struct block *block) {
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = block->size,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                          VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    const uint32_t families[] = {context->adapter->queue_family, context->adapter->transfer_family};
    if (context->transfer_queues) {
        buffer.sharingMode = VK_SHARING_MODE_CONCURRENT;
        buffer.queueFamilyIndexCount = COUNT_OF(families);
        buffer.pQueueFamilyIndices = families;
    }
    TRY(DEVICE_CALL(context, CreateBuffer, &buffer, NULL, &block->buffer));
    VkMemoryRequirements needs;
    context->vk.GetBufferMemoryRequirements(context->device, block->buffer, &needs);

    TRY(allocate(context, block, needs));
    TRY(DEVICE_CALL(context, BindBufferMemory, block->buffer, block->memory, 0));

    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = block->buffer};
    block->address = context->vk.GetBufferDeviceAddress(context->device, &address);
    if (block->kind == BLOCK_DEVICE) return GPU_SUCCESS;
    void *host = NULL;
    TRY(DEVICE_CALL(context, MapMemory, block->memory, 0, VK_WHOLE_SIZE, 0, &host));
    block->host = host;
    return GPU_SUCCESS;
}

gpu_status block_create(struct vulkan_context *context, enum block_kind kind, uint64_t size, struct block **block) {
    struct block *made = malloc(sizeof *made);
    if (!made) return fail_out_of_host_memory();
    *made = (struct block){.kind = kind, .size = size};
    gpu_status status = back_block(context, made);
    if (status == GPU_SUCCESS)
        *block = made;
    else
        block_destroy(context, made);
    return status;
}

void block_destroy(struct vulkan_context *context, struct block *block) {
    if (!block) return;
    context->vk.DestroyBuffer(context->device, block->buffer, NULL);
    context->vk.FreeMemory(context->device, block->memory, NULL);
    spans_free(&block->spans);
    free(block);
}
