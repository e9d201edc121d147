// The table of live buffers and variables, in which checked kernels look their pointers up. A context that launches
// no checked kernel never builds it. The caller holds the context's lock, except where a function says otherwise.
#pragma once

#include "host/context.h"

/// A buffer has been made.
static inline void objects_note_buffer(gpu_context *context) { context->state->objects.is_current = false; }

/// Kernels that are launched from now on may not use this memory.
static inline void objects_note_free(gpu_context *context, struct wire_object extent) {
    struct objects *objects = &context->state->objects;
    objects->is_current = false;
    if (extent.size) objects->freed[objects->free_count++ % REMEMBERED_FREES] = extent;
}

/// The module has been loaded, or is being unloaded.
static inline void objects_note_module(const gpu_module *module) {
    struct objects *objects = &module->context->state->objects;
    objects->is_current = objects->has_variables = false;
    if (module->manifest.checked) objects->wants_red_zones = true;
}

/// The bytes to allocate for a buffer. With a red zone, a small overrun cannot land in the next. This needs no lock.
static inline size_t objects_padded_size(const gpu_context *context, size_t size) {
    enum { RED_ZONE = 256 };
    if (!atomic_load_explicit(&context->state->objects.wants_red_zones, memory_order_relaxed)) return size;
    uint64_t most = context->device->properties.max_buffer_size;
    return size <= (most ? most : SIZE_MAX) - RED_ZONE ? size + RED_ZONE : size;
}

/// Comes before each launch of a checked kernel, or of recorded work that has one. If the table must change, this first
/// waits for all queued work.
GPU_MUST_CHECK gpu_status objects_publish(gpu_context *context);

/// Completes a failure of the kind GPU_FAILURE_INVALID_ACCESS, with the nearest object.
void objects_explain(const gpu_context *context, const struct wire_access *access, gpu_failure *failure);

/// Nothing is running.
void objects_stop(gpu_context *context);
