// The heap of a checked image, over the usual one. A slot is larger than its block, so it ends in a trailer that says
// by how much, and that serves as a red zone. A freed block starts with a tombstone, for the report of a late use:
//
//     live    | block ...        | slack | trailer |          freed    | tombstone | ...                |
//
// Unchecked modules share the heap and write neither, so each has a seal. A block with no trailer fills its slot.
#include "device/checked/objects.h"
#include "device/memory/pages.h"

#include <stdlib.h>
#include <string.h>

struct sealed {
    uint32_t value, seal;
};
enum { TRAILER = 0x7a11ed01, TOMBSTONE = 0x0dead51d };

static inline INLINE uint32_t seal_of(uint64_t address, uint32_t value, uint32_t purpose) {
    return ((uint32_t)address + value * 0x85ebca6bu) * 0x9e3779b9u ^ purpose;
}

static inline INLINE void write_sealed(uint64_t address, uint32_t value, uint32_t purpose) {
    struct sealed *sealed = (struct sealed *)address;
    gpu_atomic_store(&sealed->value, value);
    gpu_atomic_store(&sealed->seal, seal_of(address, value, purpose));
}

/// 0 if the seal is broken.
static inline INLINE uint32_t read_sealed(uint64_t address, uint32_t purpose) {
    struct sealed *sealed = (struct sealed *)address;
    uint32_t value = gpu_atomic_load(&sealed->value);
    return gpu_atomic_load(&sealed->seal) == seal_of(address, value, purpose) ? value : 0;
}

static inline INLINE uint64_t trailer_of(struct wire_object slot) {
    return slot.start + slot.size - sizeof(struct sealed);
}

static inline INLINE struct wire_object find_run(const struct heap *heap, uint32_t page) {
    uint32_t first = page, count;
#pragma nounroll
    while (!(count = gpu_atomic_load(page_bitmap(heap, first))) && first > 0) first--;
    if (page - first >= count || heap_state_kind(gpu_atomic_load(page_state(heap, first))) != HEAP_RUN)
        return NO_OBJECT;
    return (struct wire_object){(uintptr_t)page_memory(heap, first), (uint64_t)count << heap->layout.page_shift};
}

/// The slot that has the address, if it is in use.
static inline INLINE struct wire_object find_slot(uint64_t address) {
    struct heap heap = heap_open();
    uint64_t offset = address - (uintptr_t)heap.pages;
    if (offset >> heap.layout.page_shift >= heap.layout.page_count) return NO_OBJECT;
    uint32_t page = (uint32_t)(offset >> heap.layout.page_shift);
    uint32_t kind = heap_state_kind(gpu_atomic_load(page_state(&heap, page)));
    if (kind == HEAP_FREE) return NO_OBJECT;
    if (kind == HEAP_RUN) return find_run(&heap, page);
    uint32_t size = heap_class_size(kind), slot = ((uint32_t)offset & (page_size(&heap) - 1)) / size;
    if (!(gpu_atomic_load(page_bitmap(&heap, page) + slot / WORD_BITS) & bit_of(slot))) return NO_OBJECT;
    return (struct wire_object){(uintptr_t)page_memory(&heap, page) + slot * size, size};
}

static inline INLINE struct wire_object block_in(struct wire_object slot) {
    uint32_t slack = slot.size ? read_sealed(trailer_of(slot), TRAILER) : 0;
    return (struct wire_object){slot.start, slot.size - (slack <= slot.size ? slack : 0)};
}

NOINLINE struct wire_object __cgpu_find_block(uint64_t address) { return block_in(find_slot(address)); }

// Only the one thread that reports a failure searches.
enum { SEARCH_STEPS = 1 << 12 };

struct wire_object __cgpu_find_block_near(uint64_t address) {
    struct wire_object block = NO_OBJECT;
#pragma nounroll
    for (uint32_t step = 0; step < SEARCH_STEPS && !block.start; step++) {
        uint64_t distance = (step + 1) / 2 * HEAP_GRANULE;
        block = block_in(find_slot(step % 2 ? address - distance : address + distance));
    }
    return block;
}

struct wire_object __cgpu_find_freed_block(uint64_t address) {
    uint64_t start = address - address % HEAP_GRANULE;
#pragma nounroll
    for (uint32_t step = 0; step < SEARCH_STEPS && is_in_heap(start) && is_in_heap(start + HEAP_GRANULE - 1); step++) {
        uint32_t size = read_sealed(start, TOMBSTONE);
        if (size && address - start < size) return (struct wire_object){start, size};
        start -= HEAP_GRANULE;
    }
    return NO_OBJECT;
}

// cgpu-cc sends the calls of malloc and its family here.

static inline INLINE size_t with_trailer(size_t size) {
    return __builtin_elementwise_add_sat(size, sizeof(struct sealed));
}

static inline INLINE void *add_trailer(void *block, size_t size) {
    if (!block) return NULL;
    struct wire_object slot = find_slot((uintptr_t)block);
    write_sealed(trailer_of(slot), (uint32_t)(slot.size - size), TRAILER);
    return block;
}

void *__cgpu_guarded_malloc(size_t size) { return add_trailer(malloc(with_trailer(size)), size); }

void *__cgpu_guarded_aligned_alloc(size_t alignment, size_t size) {
    return add_trailer(aligned_alloc(alignment, with_trailer(size)), size);
}

void __cgpu_guarded_free(void *block) {
    struct wire_object slot = find_slot((uintptr_t)block);
    if (block && slot.start == (uintptr_t)block) {
        uint64_t size = block_in(slot).size;
        if (size < slot.size) write_sealed(trailer_of(slot), 0, TRAILER);
        write_sealed(slot.start, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, TOMBSTONE);
    }
    free(block);
}

/// Moves the block whenever it grows, so that a use of the old pointer is found.
void *__cgpu_guarded_realloc(void *block, size_t size) {
    if (!block) return __cgpu_guarded_malloc(size);
    struct wire_object slot = find_slot((uintptr_t)block);
    if (slot.start != (uintptr_t)block)
        __cgpu_fail(GPU_FAILURE_INVALID_FREE, "", "the block is already freed, or did not come from malloc", 0, 0);
    uint64_t held = block_in(slot).size;
    bool fits = with_trailer(size) <= slot.size && slot.size - size <= UINT32_MAX;
    void *moved = fits && size <= held && size >= held / 2 ? NULL : __cgpu_guarded_malloc(size);
    if (!moved) return fits ? add_trailer(block, size) : size <= held ? block : NULL;
    memcpy(moved, block, size < held ? size : held);
    __cgpu_guarded_free(block);
    return moved;
}
