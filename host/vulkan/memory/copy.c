#include "host/vulkan/memory/copy.h"

#include "host/memory/transfer.h"
#include "host/vulkan/context.h"

#include <string.h>

enum {
    BYTES_PER_WORK = 16,
    FILL_ALIGNMENT = 4,
    MAX_REGIONS = 256,
    /// A shorter copy takes less time than a change of queue does.
    LONG_COPY_SIZE = 256 << 10,
};
#define LARGEST_TRANSFER (MAX_BATCH_WORK * BYTES_PER_WORK)

static struct location advanced(struct location at, uint64_t bytes) {
    return (struct location){at.block, at.offset + bytes};
}

static enum command_kind kind_of(const struct copy *copy) {
    if (copy->direction == COPY_WITHIN || copy->width * copy->height < LONG_COPY_SIZE) return COMMAND_TRANSFER;
    return copy->direction == COPY_FROM_HOST ? COMMAND_UPLOAD : COMMAND_DOWNLOAD;
}

/// Copies between two blocks. `copy` gives only the shape and the direction.
static gpu_status transfer(struct vulkan_context *context, struct location to, struct location from,
                           const struct copy *copy, gpu_stream *stream) {
    for (size_t row = 0, done = 0; row < copy->height;) {
        VkBufferCopy regions[MAX_REGIONS];
        uint32_t count = 0;
        uint64_t bytes = 0;
        for (; row < copy->height && count < MAX_REGIONS && bytes < LARGEST_TRANSFER; count++) {
            uint64_t size = smaller(copy->width - done, LARGEST_TRANSFER);
            regions[count] = (VkBufferCopy){from.offset + row * copy->from_pitch + done,
                                            to.offset + row * copy->to_pitch + done, size};
            bytes += size;
            done = (done + size) % copy->width;
            row += done == 0;
        }
        struct command command;
        TRY(command_begin(context, stream, kind_of(copy), &command));
        context->vk.CmdCopyBuffer(command.batch->commands, from.block->buffer, to.block->buffer, count, regions);
        TRY(command_end(context, &command, bytes / BYTES_PER_WORK));
    }
    return GPU_SUCCESS;
}

// Staging

/// Starts the current segment again if its work is done, so that small copies do not spread over the whole ring.
/// No download may be waiting in it to be read.
static void rewind_staging(struct vulkan_context *context) {
    const struct block *segment = context->staging.segments[context->staging.current];
    if (segment && queues_have_reached(context, &segment->used)) context->staging.used = 0;
}

/// Space for at most a segment, which no queued work is using. The caller sets its block's clock.
static gpu_status take_staging(struct vulkan_context *context, uint64_t size, struct location *space) {
    struct staging *staging = &context->staging;
    if (staging->used + size > STAGING_SEGMENT_SIZE) {
        size_t next = (staging->current + 1) % STAGING_SEGMENTS;
        if (staging->segments[next]) TRY(queues_wait(context, staging->segments[next]->used));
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

static gpu_status invalidate(struct vulkan_context *context, struct location space, uint64_t size) {
    VkMappedMemoryRange range = mapped_range(space, size);
    return space.block->coherent ? GPU_SUCCESS : DEVICE_CALL(context, InvalidateMappedMemoryRanges, 1, &range);
}

/// As much of a copy as a segment holds: some whole rows, or a part of one. In the segment its rows have no gaps.
struct piece {
    struct copy copy;
    struct location space;
};

/// The piece that starts `done` bytes into the copy's rows.
static struct piece piece_at(const struct copy *copy, size_t done) {
    size_t row = done / copy->width, column = done % copy->width;
    struct piece piece = {.copy = *copy};
    piece.copy.to += row * copy->to_pitch + column;
    piece.copy.from += row * copy->from_pitch + column;
    piece.copy.width = smaller(copy->width - column, STAGING_SEGMENT_SIZE);
    piece.copy.height = smaller(copy->height - row, larger(STAGING_SEGMENT_SIZE / copy->width, 1));
    return piece;
}

static size_t size_of(const struct piece *piece) { return piece->copy.width * piece->copy.height; }

static unsigned char *staged_row(const struct piece *piece, size_t row) {
    return piece->space.block->host + piece->space.offset + row * piece->copy.width;
}

static gpu_status upload(struct vulkan_context *context, struct location device, const struct copy *copy,
                         gpu_stream *stream) {
    for (size_t done = 0; done < copy->width * copy->height;) {
        struct piece piece = piece_at(copy, done);
        rewind_staging(context);
        TRY(take_staging(context, size_of(&piece), &piece.space));
        for (size_t row = 0; row < piece.copy.height; row++)
            memcpy(staged_row(&piece, row), (char *)copy_host_end(&piece.copy) + row * copy->from_pitch,
                   piece.copy.width);
        struct block *segment = piece.space.block;
        VkMappedMemoryRange range = mapped_range(piece.space, size_of(&piece));
        if (!segment->coherent) TRY(DEVICE_CALL(context, FlushMappedMemoryRanges, 1, &range));
        piece.copy.from_pitch = piece.copy.width;
        gpu_status status =
            transfer(context, advanced(device, piece.copy.to - copy->to), piece.space, &piece.copy, stream);
        clock_merge(&segment->used, stream_clock(context, stream));
        TRY(status);
        if (size_of(&piece) > STAGING_SEGMENT_SIZE / 2) TRY(queues_flush(context, &segment->used));
        done += size_of(&piece);
    }
    return GPU_SUCCESS;
}

static gpu_status start_download(struct vulkan_context *context, struct piece *piece, struct location from,
                                 gpu_stream *stream) {
    TRY(take_staging(context, size_of(piece), &piece->space));
    struct copy packed = piece->copy;
    packed.to_pitch = packed.width;
    gpu_status status = transfer(context, piece->space, from, &packed, stream);
    clock_merge(&piece->space.block->used, stream_clock(context, stream));
    TRY(status);
    return queues_flush(context, &piece->space.block->used);
}

static gpu_status finish_download(struct vulkan_context *context, const struct piece *piece) {
    if (!piece->space.block) return GPU_SUCCESS;
    TRY(queues_wait(context, piece->space.block->used));
    TRY(invalidate(context, piece->space, size_of(piece)));
    for (size_t row = 0; row < piece->copy.height; row++)
        memcpy((char *)copy_host_end(&piece->copy) + row * piece->copy.to_pitch, staged_row(piece, row),
               piece->copy.width);
    return GPU_SUCCESS;
}

static gpu_status download(struct vulkan_context *context, struct location device, const struct copy *copy,
                           gpu_stream *stream) {
    struct piece previous = {0};
    rewind_staging(context);
    for (size_t done = 0; done < copy->width * copy->height; done += size_of(&previous)) {
        struct piece piece = piece_at(copy, done);
        TRY(start_download(context, &piece, advanced(device, piece.copy.from - copy->from), stream));
        TRY(finish_download(context, &previous));
        previous = piece;
    }
    return finish_download(context, &previous);
}

void staging_close(struct vulkan_context *context) {
    for (size_t i = 0; i < STAGING_SEGMENTS; i++) block_destroy(context, context->staging.segments[i]);
    block_destroy(context, context->staging.bytes);
    block_destroy(context, context->staging.peeked);
}

// Copies

gpu_status vulkan_copy_rows(gpu_context *base, const struct copy *copy, gpu_stream *stream) {
    struct vulkan_context *context = vulkan_context(base);
    size_t to_size = rows_extent(copy, copy->to_pitch), from_size = rows_extent(copy, copy->from_pitch);
    struct location to = {0}, from = {0};
    if (copy->direction != COPY_TO_HOST) TRY(memory_locate(context, copy->to, to_size, &to));
    if (copy->direction != COPY_FROM_HOST) TRY(memory_locate(context, copy->from, from_size, &from));
    if (copy->direction == COPY_FROM_HOST && !memory_locate_pinned(context, copy_host_end(copy), from_size, &from))
        return upload(context, to, copy, stream);
    if (copy->direction == COPY_TO_HOST && !memory_locate_pinned(context, copy_host_end(copy), to_size, &to))
        return download(context, from, copy, stream);
    return transfer(context, to, from, copy, stream);
}

gpu_status vulkan_copy_from_host(gpu_context *context, uint64_t to, const void *from, size_t size, gpu_stream *stream) {
    struct copy copy = copy_of_bytes(COPY_FROM_HOST, to, (uintptr_t)from, size);
    return vulkan_copy_rows(context, &copy, stream);
}

gpu_status vulkan_copy_to_host(gpu_context *context, void *to, uint64_t from, size_t size, gpu_stream *stream) {
    struct copy copy = copy_of_bytes(COPY_TO_HOST, (uintptr_t)to, from, size);
    return vulkan_copy_rows(context, &copy, stream);
}

gpu_status vulkan_copy_within(gpu_context *context, uint64_t to, uint64_t from, size_t size, gpu_stream *stream) {
    struct copy copy = copy_of_bytes(COPY_WITHIN, to, from, size);
    return vulkan_copy_rows(context, &copy, stream);
}

static gpu_status find_idle_queue(struct vulkan_context *context, struct queue **idle) {
    bool done;
    TRY(queues_poll(context, &context->queues.recorded, &done));
    const struct queues *queues = &context->queues;
    for (size_t i = queues->count; i-- > 0;) {
        *idle = &context->queues.all[i];
        if (queues->completed.serials[i] == queues->recorded.serials[i]) return GPU_SUCCESS;
    }
    return fail(GPU_ERROR_UNSUPPORTED, "%s has no free queue on which to read while its kernels run",
                context->base.device->name);
}

gpu_status vulkan_peek(gpu_context *base, void *to, uint64_t from, size_t size) {
    struct vulkan_context *context = vulkan_context(base);
    struct location source;
    struct queue *queue;
    TRY(memory_locate(context, from, size, &source));
    TRY(find_idle_queue(context, &queue));
    if (!context->staging.peeked)
        TRY(block_create(context, BLOCK_STAGING, STAGING_SEGMENT_SIZE, &context->staging.peeked));
    struct block *block = context->staging.peeked;
    for (size_t done = 0; done < size; done += STAGING_SEGMENT_SIZE) {
        VkBufferCopy region = {source.offset + done, 0, smaller(size - done, STAGING_SEGMENT_SIZE)};
        struct batch *batch = NULL;
        TRY(queue_begin(context, queue, &block->used, COMMAND_TRANSFER, &batch));
        context->vk.CmdCopyBuffer(batch->commands, source.block->buffer, block->buffer, 1, &region);
        block->used.serials[queue->index] = context->queues.recorded.serials[queue->index];
        TRY(queue_end(context, queue, 0));
        TRY(queues_wait(context, block->used));
        TRY(invalidate(context, (struct location){block, 0}, region.size));
        memcpy((char *)to + done, block->host, region.size);
    }
    return GPU_SUCCESS;
}

// Fills

/// Vulkan fills whole words only, so the bytes beside them are copied.
static gpu_status fill_end(struct vulkan_context *context, struct location to, size_t size, uint8_t value,
                           gpu_stream *stream) {
    if (size == 0) return GPU_SUCCESS;
    struct block **bytes = &context->staging.bytes;
    if (!*bytes) {
        TRY(block_create(context, BLOCK_HOST, (uint64_t)(UINT8_MAX + 1) * FILL_ALIGNMENT, bytes));
        for (size_t i = 0; i < (*bytes)->size; i++) (*bytes)->host[i] = (unsigned char)(i / FILL_ALIGNMENT);
    }
    struct copy shape = copy_of_bytes(COPY_WITHIN, 0, 0, size);
    return transfer(context, to, (struct location){*bytes, (uint64_t)value * FILL_ALIGNMENT}, &shape, stream);
}

gpu_status vulkan_fill(gpu_context *base, const struct fill *fill, gpu_stream *stream) {
    struct vulkan_context *context = vulkan_context(base);
    struct location start;
    TRY(memory_locate(context, fill->address, fill->size, &start));
    size_t head = smaller(fill->size, round_up(start.offset, FILL_ALIGNMENT) - start.offset);
    size_t end = fill->size - (fill->size - head) % FILL_ALIGNMENT;
    TRY(fill_end(context, start, head, (uint8_t)fill->word, stream));
    TRY(fill_end(context, advanced(start, end), fill->size - end, (uint8_t)fill->word, stream));
    for (uint64_t done = head; done < end; done += LARGEST_TRANSFER) {
        uint64_t size = smaller(end - done, LARGEST_TRANSFER);
        struct command command;
        TRY(command_begin(context, stream, COMMAND_TRANSFER, &command));
        context->vk.CmdFillBuffer(command.batch->commands, start.block->buffer, start.offset + done, size, fill->word);
        TRY(command_end(context, &command, size / BYTES_PER_WORK));
    }
    return GPU_SUCCESS;
}
