// Copies and fills. Pinned memory is copied directly; other host memory goes through a ring of staging segments, so
// that the host fills or empties one while the device works on another.
#pragma once

#include "host/vulkan/memory/memory.h"

enum { STAGING_SEGMENTS = 4, STAGING_SEGMENT_SIZE = 4 << 20 };

struct staging {
    struct block *segments[STAGING_SEGMENTS]; ///< Created on first use. Each can be reused after its clock.
    size_t current;
    uint64_t used;        ///< Bytes of the current segment.
    struct block *bytes;  ///< A word of each byte value, for the ends of a fill. Created on first use.
    struct block *peeked; ///< Likewise. It is apart from the ring, which may be waiting for a kernel.
};

gpu_status vulkan_copy_from_host(gpu_context *context, uint64_t to, const void *from, size_t size, gpu_stream *stream);
gpu_status vulkan_copy_to_host(gpu_context *context, void *to, uint64_t from, size_t size, gpu_stream *stream);
gpu_status vulkan_copy_within(gpu_context *context, uint64_t to, uint64_t from, size_t size, gpu_stream *stream);
/// Takes any number of rows.
gpu_status vulkan_copy_rows(gpu_context *context, const struct copy *copy, gpu_stream *stream);
gpu_status vulkan_fill(gpu_context *context, const struct fill *fill, gpu_stream *stream);
gpu_status vulkan_peek(gpu_context *context, void *to, uint64_t from, size_t size);
void staging_close(struct vulkan_context *context);
