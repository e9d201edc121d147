// Copies and fills. Pinned memory is copied directly; other host memory goes through a ring of staging segments, so
// that the host fills or empties one while the device works on another.
#pragma once

#include "host/vulkan/memory/memory.h"

enum { STAGING_SEGMENTS = 4, STAGING_SEGMENT_SIZE = 4 << 20 };

struct staging {
    struct block *segments[STAGING_SEGMENTS]; ///< Created on first use. Each can be reused after its serial.
    size_t current;
    uint64_t used; ///< Bytes of the current segment.
};

gpu_status transfer_from_host(gpu_context *context, uint64_t to, const void *from, size_t size, gpu_stream *stream);
gpu_status transfer_to_host(gpu_context *context, void *to, uint64_t from, size_t size, gpu_stream *stream);
gpu_status transfer_within(gpu_context *context, uint64_t to, uint64_t from, size_t size, gpu_stream *stream);
gpu_status transfer_zero(gpu_context *context, uint64_t address, size_t size, gpu_stream *stream);
void staging_close(struct vulkan_context *context);
