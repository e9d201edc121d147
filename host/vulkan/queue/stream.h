// Maps streams to queues. A stream computes on one queue, and sends its long copies of host memory to the queues for
// transfers. Its clock says what its next command must follow, so an event is a copy of that, and a wait is a merge.
#pragma once

#include "host/vulkan/queue/queue.h"
#include "host/vulkan/queue/recording.h"

struct vulkan_stream {
    gpu_stream base;
    struct queue *home;
    struct clock clock;
    struct recording *recording; ///< Set in a stream that stands for a graph. Its commands go there, to no queue.
};

/// One command that is being recorded.
struct command {
    struct vulkan_stream *stream;
    struct queue *queue;
    struct batch *batch;
};

gpu_status stream_create(gpu_stream *stream);
void stream_destroy(gpu_stream *stream);

/// All that the stream's next command must follow. NULL is the default stream, here and below.
struct clock *stream_clock(struct vulkan_context *context, gpu_stream *stream);

/// Unless this fails, command_end follows. The batch has room for one launch's descriptors and arguments.
gpu_status command_begin(struct vulkan_context *context, gpu_stream *stream, enum command_kind kind,
                         struct command *command);
gpu_status command_end(struct vulkan_context *context, const struct command *command, uint64_t work);
/// Queues all of a finished recording.
gpu_status stream_submit(struct vulkan_context *context, gpu_stream *stream, const struct recording *recording);

gpu_status stream_query(gpu_context *context, gpu_stream *stream, bool *idle);
