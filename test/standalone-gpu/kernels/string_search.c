#include "string_search.h"

#include <gpu.h>
#include <gpu/search.h>

GPU_KERNEL void search(GPU_SLICE(const char) text, GPU_SLICE(const struct query) queries, struct matches *results) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= queries.length) return;
    const struct query *query = &queries.data[i];
    __auto_type part = gpu_subslice(text, query->start, query->end - query->start);
    results[i].first = gpu_search_first(part.data, part.length, query->pattern, query->pattern_length);
    results[i].last = gpu_search_last(part.data, part.length, query->pattern, query->pattern_length);
    results[i].count = gpu_search_count(part.data, part.length, query->pattern, query->pattern_length);
}

/// Each thread takes `share` offsets, and reads far enough past them to see a match that starts at its last.
GPU_KERNEL void count_split(GPU_SLICE(const char) text, GPU_SLICE(const char) pattern, uint32_t share,
                            uint32_t *total) {
    size_t start = gpu_global_id(GPU_X) * share, length = share + pattern.length - 1;
    if (start >= text.length) return;
    if (length > text.length - start) length = text.length - start;
    gpu_atomic_add(total, (uint32_t)gpu_search_count(text.data + start, length, pattern.data, pattern.length));
}
