// The layout of the device heap, which is part of image format 1. docs/containers.md explains the design.
//
// A heap is a header of 32-bit words and then pages of one size. A header of zeros describes an empty heap, and the
// pages need no preparation. The heap's address must be a multiple of 4.
//
//   failures  the low and the high half of a count
//   states    for each page, its kind and how many of its blocks are reserved
//   cursors   for each shard and size class, one more than the page that it allocates from
//   indexes   a tree of bits over the free pages, and one for each size class over its pages that have room
//   bitmaps   for each page, which of its blocks are live
#pragma once

#include <stdint.h>

enum {
    HEAP_GRANULE = 16, ///< The smallest block, and every block's alignment.
    HEAP_MIN_PAGE_SHIFT = 10,
    HEAP_MAX_PAGE_SHIFT = 16,
    HEAP_PAGES_SHIFT = 11, ///< Between those limits, a heap has up to 2^11 pages.
    HEAP_PAGES_PER_SHARD_SHIFT = 7,
    HEAP_MAX_SHARD_SHIFT = 8,
    HEAP_MAX_LEVELS = 5, ///< Of an index.
    HEAP_STATES = 32,    ///< The word where the states start.
};
/// Bytes of a heap beyond this go unused.
#define HEAP_MAX_SIZE (UINT64_C(1) << 40)

// A page's state is its kind, shifted, plus a count. The kinds from 1 to HEAP_CLASSES are the size classes.
enum { HEAP_FREE = 0, HEAP_CLASSES = 44, HEAP_RUN = HEAP_CLASSES + 1, HEAP_KIND_SHIFT = 24 };

static inline uint32_t heap_state_kind(uint32_t state) { return state >> HEAP_KIND_SHIFT; }
static inline uint32_t heap_state_count(uint32_t state) { return state & ((UINT32_C(1) << HEAP_KIND_SHIFT) - 1); }

/// The classes are 16, 32, 48 and 64 bytes, and then four even steps to each doubling.
static inline uint32_t heap_class_size(uint32_t size_class) {
    uint32_t doubling = (size_class - 1) / 4, step = (size_class - 1) % 4 + 1;
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): classes are numbered from 1.
    return doubling ? (4 + step) * (HEAP_GRANULE / 2) << doubling : step * HEAP_GRANULE;
}

/// The smallest class that holds `size` bytes, from 1 to the largest page.
static inline uint32_t heap_class_of(uint32_t size) {
    uint32_t last_granule = (size - 1) / HEAP_GRANULE;
    uint32_t step_shift = 29 - (uint32_t)__builtin_clz(last_granule | 4);
    return 4 * step_shift + (last_granule >> step_shift) + 1;
}

struct heap_layout {
    uint32_t page_shift, page_count, shard_count;
    uint32_t index_words, bitmap_words; ///< The size of one of each.
    uint32_t cursors, indexes, bitmaps; ///< The words where these start.
    uint64_t header_size;
};

static inline uint32_t heap_clamp(int value, int low, int high) {
    return (uint32_t)(value < low ? low : value > high ? high : value);
}

/// A heap too small for its header and a page has a `page_count` of zero.
static inline struct heap_layout heap_layout_of(uint64_t heap_size) {
    struct heap_layout layout;
    if (heap_size > HEAP_MAX_SIZE) heap_size = HEAP_MAX_SIZE;
    int size_shift = 64 - __builtin_clzll((heap_size - 1) | 1);
    layout.page_shift = heap_clamp(size_shift - HEAP_PAGES_SHIFT, HEAP_MIN_PAGE_SHIFT, HEAP_MAX_PAGE_SHIFT);
    int shard_shift = size_shift - (int)layout.page_shift - HEAP_PAGES_PER_SHARD_SHIFT;
    layout.shard_count = UINT32_C(1) << heap_clamp(shard_shift, 0, HEAP_MAX_SHARD_SHIFT);

    uint32_t most_pages = (uint32_t)(heap_size >> layout.page_shift);
    layout.index_words = most_pages / 16 + HEAP_MAX_LEVELS;
    layout.bitmap_words = (UINT32_C(1) << layout.page_shift) / HEAP_GRANULE / 32;
    layout.cursors = HEAP_STATES + most_pages;
    layout.indexes = layout.cursors + layout.shard_count * HEAP_CLASSES;
    layout.bitmaps = layout.indexes + (HEAP_CLASSES + 1) * layout.index_words;
    layout.header_size = sizeof(uint32_t) * (uint64_t)(layout.bitmaps + most_pages * layout.bitmap_words);

    // Pages are aligned to their size, which wastes less than one of them wherever the heap lies.
    uint32_t lost_pages = (uint32_t)(layout.header_size >> layout.page_shift) + 2;
    layout.page_count = most_pages > lost_pages ? most_pages - lost_pages : 0;
    return layout;
}

/// How many leading bytes the host must zero to make an empty heap: about 1% of it, and never more than all.
static inline uint64_t heap_header_size(uint64_t heap_size) {
    uint64_t size = heap_layout_of(heap_size).header_size;
    return size < heap_size ? size : heap_size;
}

/// How many leading bytes heap_usage_of reads: a small part of the header.
static inline uint64_t heap_summary_size(uint64_t heap_size) {
    uint64_t size = sizeof(uint32_t) * (uint64_t)(HEAP_STATES + heap_layout_of(heap_size).page_count);
    return size < heap_size ? size : heap_size;
}

/// A heap smaller than this cannot even count its failures.
#define HEAP_COUNTER_SIZE (2 * sizeof(uint32_t))

struct heap_usage {
    uint64_t used; ///< Bytes in live blocks, each rounded up to its class or to whole pages.
    uint64_t failures;
};

/// Reads a copy of the heap's first heap_summary_size bytes, made while no kernel ran. Whatever they hold, `used` is
/// at most the heap's size.
static inline struct heap_usage heap_usage_of(const void *summary, uint64_t heap_size) {
    const uint32_t *words = (const uint32_t *)summary;
    struct heap_usage usage = {0, 0};
    if (heap_size < HEAP_COUNTER_SIZE) return usage;
    usage.failures = words[0] | (uint64_t)words[1] << 32;
    struct heap_layout layout = heap_layout_of(heap_size);
    uint64_t page_size = UINT64_C(1) << layout.page_shift;
    for (uint32_t page = 0; page < layout.page_count; page++) {
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the summary has every page's state.
        uint32_t state = words[HEAP_STATES + page], kind = heap_state_kind(state);
        if (kind == HEAP_FREE) continue;
        uint64_t used = kind <= HEAP_CLASSES ? (uint64_t)heap_state_count(state) * heap_class_size(kind) : page_size;
        usage.used += used < page_size ? used : page_size;
    }
    return usage;
}
