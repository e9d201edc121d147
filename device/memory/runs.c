// Blocks of more than a page: runs of whole pages, taken from the top of the heap down.
#include "device/memory/pages.h"

#define RUN_STATE ((uint32_t)HEAP_RUN << HEAP_KIND_SHIFT)

/// The bits of index word `word` that stand for the pages from `first` up to `end`.
static inline INLINE uint32_t bits_between(uint32_t word, uint32_t first, uint32_t end) {
    return bits_through(word, end - 1) & (word == first / WORD_BITS ? ~(bit_of(first) - 1) : UINT32_MAX);
}

/// The lowest page from `first` up to `end` that is not free, or else `end`.
static inline INLINE uint32_t first_taken(const struct heap *heap, uint32_t first, uint32_t end) {
    for (uint32_t word = first / WORD_BITS; word * WORD_BITS < end; word++) {
        uint32_t taken = ~index_read(heap, HEAP_FREE, 0, word) & bits_between(word, first, end);
        if (taken) return word * WORD_BITS + (uint32_t)__builtin_ctz(taken);
    }
    return end;
}

/// The first page of the highest free run that stops at or before `end`, or NO_PAGE.
static inline INLINE uint32_t find_run(const struct heap *heap, uint32_t end, uint32_t count, uint64_t alignment) {
    while (end >= count) {
        uint32_t word = (end - 1) / WORD_BITS,
                 open = index_read(heap, HEAP_FREE, 0, word) & bits_through(word, end - 1);
        end = word * WORD_BITS + (open ? WORD_BITS - (uint32_t)__builtin_clz(open) : 0);
        if (!open || end < count) continue;
        uint64_t excess = ((uintptr_t)page_memory(heap, end - count) >> heap->layout.page_shift) & (alignment - 1);
        if (excess > end - count) break;
        uint32_t first = end - count - (uint32_t)excess;
        end = first_taken(heap, first, first + count);
        if (end == first + count) return first;
    }
    return NO_PAGE;
}

static void refresh_run(uint32_t first, uint32_t end) {
    for (uint32_t word = first / WORD_BITS; word * WORD_BITS < end && first < end; word++)
        __cgpu_heap_refresh(HEAP_FREE, 0, word, bits_between(word, first, end));
}

// A page keeps its count as it changes hands: that is the surplus of threads that took it for a page of small blocks.

static inline INLINE bool claim_page(const struct heap *heap, uint32_t page) {
    for (uint32_t state = 0; heap_state_kind(state) == HEAP_FREE;) {
        uint32_t seen = gpu_atomic_cas(page_state(heap, page), state, state | RUN_STATE);
        if (seen == state) return true;
        state = seen;
    }
    return false;
}

static inline INLINE void release_run(const struct heap *heap, uint32_t first, uint32_t end) {
    for (uint32_t page = first; page < end; page++) gpu_atomic_sub(page_state(heap, page), RUN_STATE);
    refresh_run(first, end);
}

/// Claims upwards and stops at the first refusal, so that of two overlapping claims one always goes on.
static inline INLINE bool claim_run(const struct heap *heap, uint32_t first, uint32_t count) {
    uint32_t page = first;
    while (page < first + count && claim_page(heap, page)) page++;
    if (page < first + count) {
        release_run(heap, first, page);
        index_correct(heap, HEAP_FREE, 0, page);
        return false;
    }
    gpu_atomic_store(page_bitmap(heap, first), count);
    refresh_run(first, page);
    return true;
}

NOINLINE void *__cgpu_heap_allocate_run(uint32_t count, uint64_t alignment) {
    struct heap heap = heap_open();
    uint32_t top = heap.layout.page_count, end = top, spread = 1, seed = thread_seed();
    while (index_read(&heap, HEAP_FREE, index_top_level(&heap), 0)) {
        uint32_t first = find_run(&heap, end, count, alignment);
        if (first == NO_PAGE) {
            if (end == top) break;
            end = top;
            continue;
        }
        if (claim_run(&heap, first, count)) return page_memory(&heap, first);
        // Competing threads spread further at each collision, by whole runs, so that the gaps between them stay useful.
        uint32_t positions = first / count + 1;
        end = first - choose(&seed, spread < positions ? spread : positions) * count;
        if (spread < top) spread *= 4;
    }
    return NULL;
}

NOINLINE bool __cgpu_heap_free_run(uint32_t page) {
    struct heap heap = heap_open();
    uint32_t count = gpu_atomic_exchange(page_bitmap(&heap, page), 0);
    release_run(&heap, page, page + count);
    return count != 0;
}
