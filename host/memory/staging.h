// Large copies of pageable host memory. One core moves memory at a fraction of the bus's speed, so several threads
// each pass pieces through two pinned buffers of their own, filling one while the device works on the other.
#pragma once

#include "host/context.h"

/// Does what transfer_copy does, by staging where that is faster.
GPU_MUST_CHECK gpu_status staging_copy(gpu_context *context, const struct copy *copy, gpu_stream *stream);
/// Nothing is running.
void staging_free(gpu_context *context);
