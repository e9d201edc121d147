// What the parts of the heap share. common/heap.h has the layout, and docs/containers.md the design.
//
// A page's state alone says who owns the page. Cursors and indexes only say where to look, and may lag behind it.
#pragma once

#include "common/heap.h"
#include "device/target.h"

enum { WORD_BITS = 32, WORD_SHIFT = 5 };
#define NO_PAGE UINT32_MAX

struct heap {
    uint32_t *words;
    char *pages;
    struct heap_layout layout;
};

/// Cheap enough that each function opens its own, which then stays in registers.
static inline INLINE struct heap heap_open(void) {
    const struct wire_control *control = control_block();
    struct heap heap = {.words = (uint32_t *)control->heap, .layout = heap_layout_of(control->heap_size)};
    uint64_t page_mask = (UINT64_C(1) << heap.layout.page_shift) - 1;
    heap.pages = (char *)((control->heap + heap.layout.header_size + page_mask) & ~page_mask);
    return heap;
}

static inline INLINE uint32_t page_size(const struct heap *heap) { return UINT32_C(1) << heap->layout.page_shift; }

static inline INLINE char *page_memory(const struct heap *heap, uint32_t page) {
    return heap->pages + ((size_t)page << heap->layout.page_shift);
}

static inline INLINE uint32_t *page_state(const struct heap *heap, uint32_t page) {
    return heap->words + (HEAP_STATES + page);
}

static inline INLINE uint32_t *page_bitmap(const struct heap *heap, uint32_t page) {
    return heap->words + (heap->layout.bitmaps + page * heap->layout.bitmap_words);
}

/// Whether a page in `state` belongs in the index of `kind`: it is free, or it is of that class and has room.
static inline INLINE bool state_serves(const struct heap *heap, uint32_t state, uint32_t kind) {
    if (heap_state_kind(state) != kind) return false;
    return kind == HEAP_FREE || (heap_state_count(state) + UINT64_C(1)) * heap_class_size(kind) <= page_size(heap);
}

static inline INLINE bool page_serves(const struct heap *heap, uint32_t page, uint32_t kind) {
    return state_serves(heap, gpu_atomic_load(page_state(heap, page)), kind);
}

/// Small blocks go among about this many of the lowest pages that will do. The choice keeps threads apart, and the
/// limit keeps the top of the heap whole for large blocks.
static inline INLINE uint32_t page_window(const struct heap *heap) { return heap->layout.page_count / 16 + 1; }

// Bits

static inline INLINE uint32_t bit_of(uint32_t position) { return UINT32_C(1) << position % WORD_BITS; }

/// The bits of word `word` that stand for positions from 0 to `last`. The word holds at least one of them.
static inline INLINE uint32_t bits_through(uint32_t word, uint32_t last) {
    return word < last / WORD_BITS ? UINT32_MAX : UINT32_MAX >> (WORD_BITS - 1 - last % WORD_BITS);
}

/// The position of the set bit that has `rank` set bits below it.
static inline INLINE uint32_t nth_bit(uint32_t bits, uint32_t rank) {
    uint32_t position = 0;
    for (uint32_t width = WORD_BITS / 2; width; width /= 2)
        if ((uint32_t)__builtin_popcount(bits & (bit_of(position + width) - 1)) <= rank) position += width;
    return position;
}

// Choices that differ between threads

static inline INLINE uint32_t block_number(void) {
    uint32_t row = __cgpu_target_block_idx(GPU_Y) + __cgpu_target_block_idx(GPU_Z) * __cgpu_target_grid_dim(GPU_Y);
    return __cgpu_target_block_idx(GPU_X) + row * __cgpu_target_grid_dim(GPU_X);
}

static inline INLINE uint32_t thread_seed(void) { return block_number() * 1031 + gpu_flat_thread_idx(); }

/// A number below `bound`, which advances `seed`.
static inline INLINE uint32_t choose(uint32_t *seed, uint32_t bound) {
    const uint32_t golden_ratio = 0x9e3779b9u;
    *seed = (*seed + 1) * golden_ratio;
    *seed = (*seed ^ *seed >> 15) * golden_ratio;
    return (uint32_t)((uint64_t)*seed * bound >> 32);
}

// Indexes. Level 0 has a bit for each page, and each higher level a bit for each word below it that has a bit set.

static inline INLINE uint32_t index_top_level(const struct heap *heap) {
    return (31 - (uint32_t)__builtin_clz((heap->layout.page_count - 1) | 1)) / WORD_SHIFT;
}

static inline INLINE uint32_t *index_word(const struct heap *heap, uint32_t kind, uint32_t level, uint32_t word) {
    uint32_t level_start = (heap->layout.page_count >> WORD_SHIFT * (level + 1)) + (HEAP_MAX_LEVELS - 1 - level);
    return heap->words + (heap->layout.indexes + kind * heap->layout.index_words + level_start + word);
}

/// Turns a word as it is stored into its bits, or back. The free index is inverted, so that zeros are an empty heap.
static inline INLINE uint32_t index_code(const struct heap *heap, uint32_t kind, uint32_t level, uint32_t word,
                                         uint32_t value) {
    uint32_t present = bits_through(word, (heap->layout.page_count - 1) >> WORD_SHIFT * level);
    return (kind == HEAP_FREE ? ~value : value) & present;
}

static inline INLINE uint32_t index_read(const struct heap *heap, uint32_t kind, uint32_t level, uint32_t word) {
    return index_code(heap, kind, level, word, gpu_atomic_load(index_word(heap, kind, level, word)));
}

/// Makes the `bits` of one word, and the levels above it, agree with what they stand for.
void __cgpu_heap_refresh(uint32_t kind, uint32_t level, uint32_t word, uint32_t bits);

static inline INLINE void index_refresh_page(uint32_t kind, uint32_t page) {
    __cgpu_heap_refresh(kind, 0, page / WORD_BITS, bit_of(page));
}

/// Clears a bit that proved false. Its owner may be about to, but nobody waits for that.
static inline INLINE void index_correct(const struct heap *heap, uint32_t kind, uint32_t level, uint32_t position) {
    if (index_read(heap, kind, level, position / WORD_BITS) & bit_of(position))
        __cgpu_heap_refresh(kind, level, position / WORD_BITS, bit_of(position));
}

/// A page that served `kind` a moment ago, or NO_PAGE.
uint32_t __cgpu_heap_find(uint32_t kind, uint32_t seed);

// Blocks. Allocating gives NULL when there is no room. Freeing says whether that was a live block.

/// For sizes from 1 to a page.
void *__cgpu_heap_allocate_small(uint32_t size);
bool __cgpu_heap_free_small(uint32_t page, uint32_t slot);

/// A run is `count` pages at a multiple of `alignment` pages. Its first page's first bitmap word holds that count.
void *__cgpu_heap_allocate_run(uint32_t count, uint64_t alignment);
bool __cgpu_heap_free_run(uint32_t page);
