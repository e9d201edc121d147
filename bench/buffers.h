// The sizes of a workload's buffers.
#pragma once

#include "workloads/description.h"

#include <stddef.h>

static inline size_t size_of(enum contents contents) {
    switch (contents) {
    case BYTES:
    case TEXT: return 1;
    case SHORTS:
    case HALVES:
    case BFLOATS: return 2;
    case LONGS:
    case DOUBLES: return 8;
    default: return 4;
    }
}

static inline size_t words_in_buffer(struct buffer_shape shape, size_t threads) {
    size_t bytes = (threads / shape.threads * shape.count + shape.extra) * size_of(shape.contents);
    return (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}
