// Hands copies and fills to the backend. The caller is between a context_begin and a context_end.
#pragma once

#include "host/context.h"

GPU_MUST_CHECK gpu_status transfer_copy(gpu_context *context, const struct copy *copy, gpu_stream *stream);
GPU_MUST_CHECK gpu_status transfer_fill(gpu_context *context, struct fill fill, gpu_stream *stream);

/// Whether a copy within the device writes a byte that it reads. Two rectangles of one image may lie side by side.
bool copy_overlaps(const struct copy *copy);

static inline struct copy copy_of_bytes(enum copy_direction direction, uint64_t to, uint64_t from, size_t size) {
    return (struct copy){direction, to, from, size, 1, size, size};
}

static inline struct copy copy_of_row(const struct copy *copy, size_t row) {
    return copy_of_bytes(copy->direction, copy->to + row * copy->to_pitch, copy->from + row * copy->from_pitch,
                         copy->width);
}

/// The end that is in host memory, or NULL.
static inline void *copy_host_end(const struct copy *copy) {
    if (copy->direction == COPY_WITHIN) return NULL;
    return (void *)(uintptr_t)(copy->direction == COPY_TO_HOST ? copy->to : copy->from);
}
