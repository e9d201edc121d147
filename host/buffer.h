// Buffers, and the memory that their views share.
#pragma once

#include "host/context.h"

struct gpu_buffer {
    struct owned owned;
    gpu_context *context;
    struct storage *storage; ///< NULL where the buffer is empty, or its memory is someone else's.
    uint64_t address;
    size_t length;
    gpu_element element;
};

static inline size_t buffer_size(const gpu_buffer *buffer) { return buffer->length * buffer->element.size; }

/// Makes a buffer like `pattern`, owned by its context, whose lock the caller holds.
GPU_MUST_CHECK gpu_status buffer_add(gpu_buffer pattern, gpu_buffer **buffer);

/// Makes a buffer over someone else's memory. If this succeeds, `give_back(owner)` is called when it is done with.
GPU_MUST_CHECK gpu_status buffer_borrow(gpu_buffer pattern, void (*give_back)(void *owner), void *owner,
                                        gpu_buffer **buffer);

/// A view that keeps its context from going away too, until it is unpinned.
GPU_MUST_CHECK gpu_status buffer_pin(gpu_buffer *buffer, gpu_buffer **pin);
void buffer_unpin(gpu_buffer *pin);

/// Fails if the range starts in one of the context's pinned blocks, and passes its end.
GPU_MUST_CHECK gpu_status pinned_check_range(gpu_context *context, const void *host, size_t size);

/// Frees the buffers and pinned blocks that a closing context still owns. Nothing is running.
void buffers_free_all(gpu_context *context);
