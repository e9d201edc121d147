// Collects what kernels left for the host: their text and their failures.
#pragma once

#include "host/context.h"

/// If a kernel has rung the doorbell: waits for the whole context, prints its text, and keeps its failure as pending.
/// The caller holds the context's lock.
GPU_MUST_CHECK gpu_status drain(gpu_context *context);

/// After a blocking copy: if a kernel has failed, drains and prints the report, whose status stays pending.
GPU_MUST_CHECK gpu_status drain_print_failure(gpu_context *context);

/// Waits for one stream, or all if `stream` is NULL, then drains, and prints and gives the pending failure.
gpu_status drain_and_report(gpu_context *context, gpu_stream *stream);
