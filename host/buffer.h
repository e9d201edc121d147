// Buffers, and the memory that their views share.
#pragma once

#include "host/memory/storage.h"

struct gpu_buffer {
    struct owned owned;
    gpu_context *context;    ///< NULL in a part that is out of range.
    struct storage *storage; ///< NULL where the buffer is empty, or its memory is someone else's.
    uint64_t address;
    size_t length;
    gpu_element element;
    gpu_module *module; ///< Where the memory is one of its globals.
    bool read_only, is_part;
    struct {
        size_t first, length, whole_length;
    } asked; ///< For the message about a part that is out of range.
};

/// Fails for a part that is out of range.
GPU_MUST_CHECK gpu_status buffer_check(const gpu_buffer *buffer);

static inline size_t buffer_size(const gpu_buffer *buffer) { return buffer->length * buffer->element.size; }

/// All the memory that the buffer keeps alive, which for a view is more than it shows.
static inline struct wire_object buffer_extent(const gpu_buffer *buffer) {
    return buffer->storage ? buffer->storage->extent : (struct wire_object){buffer->address, buffer_size(buffer)};
}

/// Makes a buffer like `pattern`, owned by its context, whose lock the caller holds.
GPU_MUST_CHECK gpu_status buffer_add(gpu_buffer pattern, gpu_buffer **buffer);

/// Makes a buffer over someone else's memory. If this succeeds, `deleter(owner)` is called after its last use.
GPU_MUST_CHECK gpu_status buffer_borrow(gpu_buffer pattern, void (*deleter)(void *owner), void *owner,
                                        gpu_buffer **buffer);

/// Makes a view that also holds a reference to its context, until buffer_release.
GPU_MUST_CHECK gpu_status buffer_retain(gpu_buffer *buffer, gpu_buffer **retained);
void buffer_release(gpu_buffer *retained);

/// Fails if the range starts in one of the context's pinned blocks, and passes its end.
GPU_MUST_CHECK gpu_status pinned_check_range(gpu_context *context, const void *host, size_t size);

/// The pinned block that holds `host`, or NULL.
struct storage *pinned_find(gpu_context *context, const void *host);

/// Frees the buffers and pinned blocks that a closing context still owns. Nothing is running.
void buffers_free_all(gpu_context *context);
