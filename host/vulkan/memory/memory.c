#include "host/vulkan/memory/memory.h"

#include "host/vulkan/context.h"

#include <inttypes.h>
#include <stdlib.h>

// Shared blocks grow with the memory in use, so that both a small program and the count of blocks stay small.
#define SMALLEST_BLOCK (UINT64_C(4) << 20)
#define LARGEST_BLOCK (UINT64_C(256) << 20)
#define LARGEST_SPARE_BLOCK (UINT64_C(64) << 20)

// The list of blocks

static gpu_status add_block(struct vulkan_context *context, enum block_kind kind, uint64_t size, struct block **added) {
    struct memory *memory = &context->memory;
    size_t index = memory->block_count;
    struct block **blocks = realloc(memory->blocks, (index + 1) * sizeof(struct block *));
    if (!blocks) return fail_out_of_host_memory();
    memory->blocks = blocks;
    struct block *block = NULL;
    TRY(block_create(context, kind, size + ALLOCATION_ALIGNMENT, &block));
    spans_start(&block->spans, round_up(block->address, ALLOCATION_ALIGNMENT) - block->address, size);
    memory->block_count = index + 1;
    for (; index > 0 && blocks[index - 1]->address > block->address; index--) blocks[index] = blocks[index - 1];
    *added = blocks[index] = block;
    return GPU_SUCCESS;
}

static void destroy_empty_blocks(struct vulkan_context *context, bool keep_spares) {
    struct memory *memory = &context->memory;
    bool wants_spare[] = {[BLOCK_DEVICE] = keep_spares, [BLOCK_HOST] = keep_spares};
    size_t kept = 0;
    memory->has_empty_blocks = false;
    for (size_t i = 0; i < memory->block_count; i++) {
        struct block *block = memory->blocks[i];
        bool empty = spans_are_empty(&block->spans);
        if (empty && wants_spare[block->kind] && block->size <= LARGEST_SPARE_BLOCK + ALLOCATION_ALIGNMENT) {
            wants_spare[block->kind] = false;
        } else if (empty && !queues_have_reached(context, &block->used)) {
            memory->has_empty_blocks = true;
        } else if (empty) {
            block_destroy(context, block);
            continue;
        }
        memory->blocks[kept++] = block;
    }
    memory->block_count = kept;
}

void memory_trim(struct vulkan_context *context) {
    if (context->memory.has_empty_blocks) destroy_empty_blocks(context, true);
}

/// Before asking the driver for more, gives back what has been freed.
static gpu_status reclaim_empty_blocks(struct vulkan_context *context) {
    for (size_t i = 0; i < context->memory.block_count; i++) {
        const struct block *block = context->memory.blocks[i];
        if (spans_are_empty(&block->spans)) TRY(queues_wait(context, block->used));
    }
    destroy_empty_blocks(context, false);
    return GPU_SUCCESS;
}

static gpu_status grow(struct vulkan_context *context, enum block_kind kind, uint64_t size, struct block **block) {
    TRY(reclaim_empty_blocks(context));
    uint64_t held = 0;
    for (size_t i = 0; i < context->memory.block_count; i++)
        if (context->memory.blocks[i]->kind == kind) held += context->memory.blocks[i]->size;
    uint64_t shared_size = round_up(larger(held / 2, 1), SMALLEST_BLOCK);
    shared_size = smaller(shared_size, smaller(LARGEST_BLOCK, context->adapter->max_buffer_size));
    if (size <= shared_size / 4 && add_block(context, kind, shared_size, block) == GPU_SUCCESS) return GPU_SUCCESS;
    TRY(add_block(context, kind, size, block));
    (*block)->dedicated = true;
    return GPU_SUCCESS;
}

static bool has_room(const struct block *block, uint64_t size) {
    // A small allocation must not keep a huge block alive.
    if (block->dedicated && size < block->size - block->size / 4) return false;
    return size <= spans_largest_gap(&block->spans);
}

static gpu_status take(struct vulkan_context *context, struct block *block, uint64_t size,
                       struct allocation *allocation) {
    // Every stream follows the default one, so the next user of freed memory comes after its last.
    clock_merge(&context->default_stream.clock, &block->used);
    uint64_t offset = 0;
    TRY(spans_take(&block->spans, size, &offset));
    allocation->address = block->address + offset;
    allocation->host = block->host ? block->host + offset : NULL;
    allocation->backend_data = block;
    return GPU_SUCCESS;
}

gpu_status memory_allocate(gpu_context *base, struct allocation *allocation) {
    struct vulkan_context *context = vulkan_context(base);
    if (allocation->size > context->adapter->max_buffer_size)
        return fail(GPU_ERROR_OUT_OF_MEMORY, "%zu bytes exceed the device's limit of %" PRIu64 " for one allocation",
                    allocation->size, context->adapter->max_buffer_size);
    enum block_kind kind = allocation->kind == MEMORY_DEVICE ? BLOCK_DEVICE : BLOCK_HOST;
    uint64_t size = round_up(allocation->size, ALLOCATION_ALIGNMENT);
    for (size_t i = 0; i < context->memory.block_count; i++) {
        struct block *block = context->memory.blocks[i];
        if (block->kind == kind && has_room(block, size)) return take(context, block, size, allocation);
    }
    struct block *block = NULL;
    TRY(grow(context, kind, size, &block));
    return take(context, block, size, allocation);
}

void memory_release(gpu_context *base, struct allocation *allocation) {
    struct vulkan_context *context = vulkan_context(base);
    struct block *block = allocation->backend_data;
    // Device memory can be reused at once, since its next user is queued after its last. The host does not queue.
    if (block->kind == BLOCK_HOST) queues_wait_idle(context);
    spans_release(&block->spans, allocation->address - block->address,
                  round_up(allocation->size, ALLOCATION_ALIGNMENT));
    block->used = context->queues.recorded;
    if (spans_are_empty(&block->spans)) destroy_empty_blocks(context, true);
}

void memory_close(struct vulkan_context *context) {
    for (size_t i = 0; i < context->memory.block_count; i++) block_destroy(context, context->memory.blocks[i]);
    free(context->memory.blocks);
}

// Finding memory

static bool block_holds(const struct block *block, uint64_t offset, uint64_t size) {
    return offset < block->size && size <= block->size - offset;
}

gpu_status memory_locate(const struct vulkan_context *context, uint64_t address, uint64_t size,
                         struct location *found) {
    struct block **blocks = context->memory.blocks;
    size_t low = 0, high = context->memory.block_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (blocks[middle]->address <= address)
            low = middle;
        else
            high = middle;
    }
    if (low == high || !block_holds(blocks[low], address - blocks[low]->address, size))
        return fail(GPU_ERROR_INVALID_VALUE,
                    "the %" PRIu64 " bytes at 0x%" PRIx64 " are not in a buffer of this context", size, address);
    *found = (struct location){blocks[low], address - blocks[low]->address};
    return GPU_SUCCESS;
}

bool memory_locate_pinned(const struct vulkan_context *context, const void *host, size_t size, struct location *found) {
    for (size_t i = 0; i < context->memory.block_count; i++) {
        struct block *block = context->memory.blocks[i];
        uint64_t offset = (uintptr_t)host - (uintptr_t)block->host;
        if (!block->host || !block_holds(block, offset, size)) continue;
        *found = (struct location){block, offset};
        return true;
    }
    return false;
}

gpu_status memory_check_range(gpu_context *base, uint64_t address, size_t size) {
    struct location at;
    TRY(memory_locate(vulkan_context(base), address, size, &at));
    if (spans_hold(&at.block->spans, at.offset, size)) return GPU_SUCCESS;
    return fail(GPU_ERROR_INVALID_VALUE, "the %zu bytes at 0x%" PRIx64 " are not all allocated to one buffer", size,
                address);
}

gpu_status memory_free_size(gpu_context *base, uint64_t *bytes) {
    const struct adapter *adapter = vulkan_context(base)->adapter;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {.sType = DEVICE_TYPE(MEMORY_BUDGET_PROPERTIES_EXT)};
    VkPhysicalDeviceMemoryProperties2 memory = {.sType = DEVICE_TYPE(MEMORY_PROPERTIES_2), .pNext = &budget};
    if (adapter->has[EXTENSION_MEMORY_BUDGET])
        adapter->vk->GetPhysicalDeviceMemoryProperties2(adapter->handle, &memory);
    *bytes = 0;
    for (uint32_t heap = 0; heap < adapter->memory.memoryHeapCount; heap++)
        if (adapter->device_heaps >> heap & 1)
            *bytes += budget.heapBudget[heap] - smaller(budget.heapUsage[heap], budget.heapBudget[heap]);
    return GPU_SUCCESS;
}
