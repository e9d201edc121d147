#include "host/vulkan/memory/copy.h"

#include "host/vulkan/context.h"

#include <string.h>

enum { BYTES_PER_WORK = 16, FILL_ALIGNMENT = 4 };
#define LARGEST_TRANSFER (MAX_BATCH_WORK * BYTES_PER_WORK)

/// Fills with zeros when there is no source.
static gpu_status transfer(struct vulkan_context *context, struct location to, struct location from, uint64_t size) {
    for (uint64_t done = 0; done < size; done += LARGEST_TRANSFER) {
        VkBufferCopy region = {from.offset + done, to.offset + done, smaller(size - done, LARGEST_TRANSFER)};
        struct batch *batch = NULL;
        TRY(queue_begin(context, COMMAND_TRANSFER, &batch));
        if (from.block)
            context->vk.CmdCopyBuffer(batch->commands, from.block->buffer, to.block->buffer, 1, &region);
        else
            context->vk.CmdFillBuffer(batch->commands, to.block->buffer, region.dstOffset, region.size, 0);
        TRY(queue_end(context, region.size / BYTES_PER_WORK));
    }
    return GPU_SUCCESS;
}

static struct location advanced(struct location at, uint64_t bytes) {
    return (struct location){at.block, at.offset + bytes};
}

/// Starts the current segment again if its work is done, so that small copies do not spread over the whole ring.
/// No download may be waiting in it to be read.
static void rewind_staging(struct vulkan_context *context) {
    const struct block *segment = context->staging.segments[context->staging.current];
    if (segment && segment->serial <= context->queue.completed) context->staging.used = 0;
}

/// Space for at most a segment, which no queued work is using. The caller sets its block's serial.
static gpu_status take_staging(struct vulkan_context *context, uint64_t size, struct location *space) {
    struct staging *staging = &context->staging;
    if (staging->used + size > STAGING_SEGMENT_SIZE) {
        size_t next = (staging->current + 1) % STAGING_SEGMENTS;
        if (staging->segments[next]) TRY(queue_wait(context, staging->segments[next]->serial));
        staging->current = next;
        staging->used = 0;
    }
    struct block **segment = &staging->segments[staging->current];
    if (!*segment) TRY(block_create(context, BLOCK_STAGING, STAGING_SEGMENT_SIZE, segment));
    *space = (struct location){*segment, staging->used};
    staging->used += round_up(size, ALLOCATION_ALIGNMENT);
    return GPU_SUCCESS;
}

/// No device's nonCoherentAtomSize is above ALLOCATION_ALIGNMENT.
static VkMappedMemoryRange mapped_range(struct location space, uint64_t size) {
    return (VkMappedMemoryRange){.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                 .memory = space.block->memory,
                                 .offset = space.offset,
                                 .size = round_up(size, ALLOCATION_ALIGNMENT)};
}

static gpu_status upload_piece(struct vulkan_context *context, struct location to, const void *from, size_t size) {
    struct location space;
    rewind_staging(context);
    TRY(take_staging(context, size, &space));
    memcpy(space.block->host + space.offset, from, size);
    VkMappedMemoryRange range = mapped_range(space, size);
    if (!space.block->coherent) TRY(DEVICE_CALL(context, FlushMappedMemoryRanges, 1, &range));
    TRY(transfer(context, to, space, size));
    space.block->serial = queue_serial(context);
    return size == STAGING_SEGMENT_SIZE ? queue_flush(context) : GPU_SUCCESS;
}

gpu_status transfer_from_host(gpu_context *base, uint64_t to, const void *from, size_t size, gpu_stream *stream) {
    (void)stream;
    struct vulkan_context *context = vulkan_context(base);
    struct location device, pinned;
    TRY(memory_locate(context, to, size, &device));
    if (memory_locate_pinned(context, from, size, &pinned)) return transfer(context, device, pinned, size);
    for (size_t done = 0; done < size; done += STAGING_SEGMENT_SIZE)
        TRY(upload_piece(context, advanced(device, done), (const char *)from + done,
                         smaller(size - done, STAGING_SEGMENT_SIZE)));
    return GPU_SUCCESS;
}

/// A part of a download that is on its way into staging.
struct piece {
    struct location space;
    void *to;
    size_t size;
};

static gpu_status start_download(struct vulkan_context *context, struct piece *piece, struct location from) {
    TRY(take_staging(context, piece->size, &piece->space));
    TRY(transfer(context, piece->space, from, piece->size));
    piece->space.block->serial = queue_serial(context);
    return queue_flush(context);
}

static gpu_status finish_download(struct vulkan_context *context, const struct piece *piece) {
    const struct block *block = piece->space.block;
    if (!block) return GPU_SUCCESS;
    TRY(queue_wait(context, block->serial));
    VkMappedMemoryRange range = mapped_range(piece->space, piece->size);
    if (!block->coherent) TRY(DEVICE_CALL(context, InvalidateMappedMemoryRanges, 1, &range));
    memcpy(piece->to, block->host + piece->space.offset, piece->size);
    return GPU_SUCCESS;
}

gpu_status transfer_to_host(gpu_context *base, void *to, uint64_t from, size_t size, gpu_stream *stream) {
    (void)stream;
    struct vulkan_context *context = vulkan_context(base);
    struct location device, pinned;
    TRY(memory_locate(context, from, size, &device));
    if (memory_locate_pinned(context, to, size, &pinned)) return transfer(context, pinned, device, size);
    struct piece previous = {0};
    rewind_staging(context);
    for (size_t done = 0; done < size; done += STAGING_SEGMENT_SIZE) {
        struct piece piece = {.to = (char *)to + done, .size = smaller(size - done, STAGING_SEGMENT_SIZE)};
        TRY(start_download(context, &piece, advanced(device, done)));
        TRY(finish_download(context, &previous));
        previous = piece;
    }
    return finish_download(context, &previous);
}

gpu_status transfer_within(gpu_context *base, uint64_t to, uint64_t from, size_t size, gpu_stream *stream) {
    (void)stream;
    struct vulkan_context *context = vulkan_context(base);
    struct location target, source;
    TRY(memory_locate(context, to, size, &target));
    TRY(memory_locate(context, from, size, &source));
    return transfer(context, target, source, size);
}

gpu_status transfer_zero(gpu_context *base, uint64_t address, size_t size, gpu_stream *stream) {
    (void)stream;
    struct vulkan_context *context = vulkan_context(base);
    struct location start;
    TRY(memory_locate(context, address, size, &start));
    // Vulkan fills whole words only.
    static const char zeros[FILL_ALIGNMENT];
    size_t head = smaller(size, round_up(start.offset, FILL_ALIGNMENT) - start.offset);
    size_t tail = (size - head) % FILL_ALIGNMENT;
    if (head) TRY(upload_piece(context, start, zeros, head));
    if (tail) TRY(upload_piece(context, advanced(start, size - tail), zeros, tail));
    return transfer(context, advanced(start, head), (struct location){0}, size - head - tail);
}

void staging_close(struct vulkan_context *context) {
    for (size_t i = 0; i < STAGING_SEGMENTS; i++) block_destroy(context, context->staging.segments[i]);
}
