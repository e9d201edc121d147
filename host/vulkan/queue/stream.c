#include "host/vulkan/queue/stream.h"

#include "host/vulkan/context.h"

static struct vulkan_stream *stream_of(struct vulkan_context *context, gpu_stream *stream) {
    return stream ? (struct vulkan_stream *)stream : &context->default_stream;
}

gpu_status stream_create(gpu_stream *base) {
    struct vulkan_context *context = vulkan_context(base->context);
    // The least used queue. The first is the default stream's, whose work never overlaps another's, so it is free too.
    uint32_t best = 0, *counts = context->stream_counts;
    for (uint32_t i = 1; i < context->compute_queues && i < MAX_COMPUTE_QUEUES; i++)
        if (counts[i] < counts[best]) best = i;
    counts[best]++;
    struct vulkan_stream *stream = stream_of(context, base);
    stream->home = &context->queues.all[best];
    base->native = stream->home->handle;
    return GPU_SUCCESS;
}

void stream_destroy(gpu_stream *stream) {
    struct vulkan_context *context = vulkan_context(stream->context);
    context->stream_counts[stream_of(context, stream)->home->index]--;
}

struct clock *stream_clock(struct vulkan_context *context, gpu_stream *stream) {
    struct clock *clock = &stream_of(context, stream)->clock;
    clock_merge(clock, stream ? &context->default_stream.clock : &context->queues.recorded);
    return clock;
}

/// The queue's latest batch follows all that the stream's clock held.
static void advance(struct vulkan_context *context, struct vulkan_stream *stream, const struct queue *queue) {
    stream->clock = (struct clock){0};
    stream->clock.serials[queue->index] = context->queues.recorded.serials[queue->index];
}

static struct queue *choose_queue(struct vulkan_context *context, gpu_stream *stream, enum command_kind kind) {
    // Nothing runs beside the default stream's copy, so a change of queue would only cost it time.
    if ((kind != COMMAND_UPLOAD && kind != COMMAND_DOWNLOAD) || !stream || context->transfer_queues == 0)
        return stream_of(context, stream)->home;
    return &context->queues.all[kind == COMMAND_UPLOAD ? context->compute_queues : context->queues.count - 1];
}

gpu_status command_begin(struct vulkan_context *context, gpu_stream *stream, enum command_kind kind,
                         struct command *command) {
    *command = (struct command){.stream = stream_of(context, stream)};
    if (command->stream->recording) return recording_next(context, command->stream->recording, &command->batch);
    command->queue = choose_queue(context, stream, kind);
    return queue_begin(context, command->queue, stream_clock(context, stream), kind, &command->batch);
}

gpu_status command_end(struct vulkan_context *context, const struct command *command, uint64_t work) {
    if (command->stream->recording) return recording_count(context, command->stream->recording, work);
    advance(context, command->stream, command->queue);
    return queue_end(context, command->queue, work);
}

gpu_status stream_submit(struct vulkan_context *context, gpu_stream *stream, const struct recording *recording) {
    struct vulkan_stream *own = stream_of(context, stream);
    for (size_t i = 0; i < recording->count; i++) {
        TRY(queue_submit(context, own->home, stream_clock(context, stream), &recording->batches[i]));
        advance(context, own, own->home);
    }
    return GPU_SUCCESS;
}

gpu_status stream_query(gpu_context *base, gpu_stream *stream, bool *idle) {
    struct vulkan_context *context = vulkan_context(base);
    return queues_poll(context, stream ? stream_clock(context, stream) : &context->queues.recorded, idle);
}
