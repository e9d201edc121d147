#include "host/vulkan/memory/private.h"

#include "host/vulkan/context.h"

#include <inttypes.h>

#define LARGEST_BUDGET (UINT64_C(2) << 30)
#define SOFTWARE_BUDGET (UINT64_C(64) << 20) // Such a device runs few blocks at once.
#define SMALLEST_SIZE (UINT64_C(1) << 20)
enum { BUDGET_SHARE = 16 }; // Of the device's memory.

static struct vulkan_stream *recorder(gpu_stream *stream) {
    struct vulkan_stream *own = (struct vulkan_stream *)stream;
    return own && own->recording ? own : NULL;
}

struct private_buffer *private_buffer_of(struct vulkan_context *context, gpu_stream *stream) {
    return &context->private_buffers[stream && !recorder(stream) ? ((struct vulkan_stream *)stream)->home->index : 0];
}

/// The offsets in a buffer have 32 bits.
static uint64_t largest_size(const struct vulkan_context *context) {
    return smaller(context->base.device->properties.max_buffer_size, UINT32_MAX);
}

static uint64_t wanted_size(const struct vulkan_context *context, uint64_t block_size, uint64_t blocks) {
    uint64_t budget = context->adapter->kind == GPU_DEVICE_SOFTWARE ? SOFTWARE_BUDGET : LARGEST_BUDGET;
    budget = smaller(budget, context->base.device->properties.memory_size / BUDGET_SHARE);
    // Doubling keeps a series of ever larger launches from allocating for each.
    uint64_t size = SMALLEST_SIZE;
    while (size < budget && size / block_size < blocks) size *= 2;
    return larger(smaller(smaller(size, budget), largest_size(context)), block_size);
}

/// Queued work may still use the memory, and its next user comes after that.
static void give_up(struct vulkan_context *context, struct private_buffer *buffer) {
    if (!buffer->size) return;
    memory_release(&context->base, &buffer->allocation);
    buffer->size = 0;
    buffer->generation++;
}

gpu_status private_buffer_reserve(struct vulkan_context *context, struct private_buffer *buffer, uint64_t block_size,
                                  uint64_t blocks) {
    if (block_size > largest_size(context))
        return fail(GPU_ERROR_OUT_OF_MEMORY, "%" PRIu64 " bytes for one block exceed the device's limit of %" PRIu64,
                    block_size, largest_size(context));
    uint64_t size = wanted_size(context, block_size, blocks);
    if (block_size <= buffer->size && size <= buffer->asked) return GPU_SUCCESS;
    give_up(context, buffer);
    buffer->asked = larger(buffer->asked, size);
    for (;; size = larger(size / 2, block_size)) {
        buffer->allocation = (struct allocation){.kind = MEMORY_DEVICE, .size = size};
        gpu_status status = memory_allocate(&context->base, &buffer->allocation);
        if (status == GPU_SUCCESS) buffer->size = size;
        if (status != GPU_ERROR_OUT_OF_MEMORY || size == block_size) return status;
    }
}

void private_buffer_acquire(struct vulkan_context *context, const struct private_buffer *buffer, gpu_stream *stream) {
    struct recording *recording = recorder(stream) ? recorder(stream)->recording : NULL;
    if (!recording) {
        clock_merge(stream_clock(context, stream), &buffer->used);
    } else if (!recording->has_private_buffer) {
        recording->has_private_buffer = true;
        recording->private_generation = buffer->generation;
    }
}

void private_buffer_release(struct vulkan_context *context, struct private_buffer *buffer, gpu_stream *stream) {
    if (!recorder(stream)) clock_merge(&buffer->used, stream_clock(context, stream));
}

bool private_buffers_free(struct vulkan_context *context) {
    bool had_any = false;
    for (size_t i = 0; i < COUNT_OF(context->private_buffers); i++) {
        struct private_buffer *buffer = &context->private_buffers[i];
        had_any |= buffer->size != 0;
        give_up(context, buffer);
        buffer->asked = 0;
    }
    return had_any;
}
