// The pool behind gpu_buffer_alloc_async: freed allocations, kept by size class. Work on one stream runs in order, so
// the stream that freed one can have it again with no call of the driver. Another stream gets it after a fence.
// The caller holds the context's lock.
#pragma once

#include "host/memory/storage.h"

/// Gives memory with no references, for work that comes after this point of `stream`.
GPU_MUST_CHECK gpu_status pool_take(gpu_context *context, size_t size, gpu_stream *stream, struct storage **storage);
/// Takes back memory with no references, which only work before this point of `stream` uses.
void pool_put(gpu_context *context, struct storage *storage, gpu_stream *stream);
/// The stream's work is done, and it is about to be destroyed.
void pool_forget_stream(gpu_context *context, const gpu_stream *stream);

/// Gives the driver back all idle and retired memory, which may wait for the device. False if there was none.
bool pool_reclaim(gpu_context *context);
/// The same, if the device has less memory left than the pool holds idle.
void pool_relieve_pressure(gpu_context *context);
