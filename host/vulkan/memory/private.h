// The private buffers, which hold the local variables and stacks that a driver's private memory would not.
//
// A dispatch has one to itself. Each compute queue has a buffer, so that streams still overlap, and graphs use the
// first, since they may be replayed on any queue.
#pragma once

#include "host/vulkan/queue/stream.h"

/// Start from zeros.
struct private_buffer {
    struct allocation allocation;
    uint64_t size;       ///< What dispatches may use, which is 0 while there is no allocation.
    uint64_t asked;      ///< The most that has been asked for. It is not asked for again if memory was short.
    uint64_t generation; ///< Changes whenever the buffer is given up.
    struct clock used;   ///< After this, no queued work uses it.
};

struct private_buffer *private_buffer_of(struct vulkan_context *context, gpu_stream *stream);

/// Makes room for at least one block of a grid, and for more as the budget allows.
gpu_status private_buffer_reserve(struct vulkan_context *context, struct private_buffer *buffer, uint64_t block_size,
                                  uint64_t blocks);

/// These go around the commands that use the buffer, and order them after its last use on another queue.
void private_buffer_acquire(struct vulkan_context *context, const struct private_buffer *buffer, gpu_stream *stream);
void private_buffer_release(struct vulkan_context *context, struct private_buffer *buffer, gpu_stream *stream);

/// Gives up the memory of all of them. Returns whether there was any.
bool private_buffers_free(struct vulkan_context *context);
