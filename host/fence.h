// Events for the library's own use. They only order, and belong to no list of the context's.
#pragma once

#include "host/context.h"

// Each of these comes between a context_begin and a context_end, or under the lock.

/// Marks the work queued on `stream` so far. Makes the event first if `*fence` is NULL.
GPU_MUST_CHECK gpu_status fence_record(gpu_context *context, gpu_event **fence, gpu_stream *stream);

// A fence that is NULL, or was never recorded, has been reached.
gpu_status fence_wait(gpu_event *fence);
GPU_MUST_CHECK gpu_status fence_query(gpu_event *fence, bool *reached);
GPU_MUST_CHECK gpu_status fence_order(gpu_event *fence, gpu_stream *stream);
void fence_free(gpu_event *fence);
