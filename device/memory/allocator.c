// gpu_allocator, and the bump and fixed-buffer allocators behind it.
#include "device/target.h"

#include <gpu/allocator.h>
#include <stdlib.h>
#include <string.h>

void __cgpu_check_block(const void *block, const char *site);

enum { KIND_HEAP = 1, KIND_BUMP, KIND_FIXED, KIND_CUSTOM };
enum { MALLOC_ALIGNMENT = 16 };

// The heap and calls through pointers burden only the modules that make such an allocator, wherever a handle has
// travelled. These are macros so that the dead branches go before cgpu-cc works out what each kernel needs.
#define IS_HEAP(allocator) (__cgpu_links_heap_allocator() && (allocator).kind == KIND_HEAP)
#define IS_CUSTOM(allocator) (__cgpu_links_custom_allocator() && (allocator).kind == KIND_CUSTOM)

static bool is_linear(gpu_allocator allocator) { return allocator.kind == KIND_BUMP || allocator.kind == KIND_FIXED; }

gpu_allocator gpu_heap_allocator(void) { return (gpu_allocator){NULL, KIND_HEAP}; }
gpu_allocator gpu_custom_allocator(gpu_custom *custom) { return (gpu_allocator){custom, KIND_CUSTOM}; }
gpu_allocator gpu_bump_allocator(gpu_bump *bump) { return (gpu_allocator){bump, KIND_BUMP}; }
gpu_allocator gpu_fixed_allocator(gpu_fixed *fixed) { return (gpu_allocator){fixed, KIND_FIXED}; }

void __cgpu_bump_init(gpu_bump *bump, void *memory, size_t size, const char *site) {
    __cgpu_sync_threads(site); // Others may still be using the allocations that this discards.
    if (gpu_flat_thread_idx() == 0) *bump = (gpu_bump){memory, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX, 0};
    __cgpu_sync_threads(site);
}

void gpu_fixed_init(gpu_fixed *fixed, void *memory, size_t size) { *fixed = (gpu_fixed){memory, size, 0}; }

size_t gpu_bump_used(const gpu_bump *bump) { return gpu_atomic_load(&bump->used); }
size_t gpu_fixed_used(const gpu_fixed *fixed) { return fixed->used; }

// The two linear allocators differ only in how they read and move their offset.

static inline INLINE gpu_fixed linear_view(gpu_allocator allocator) {
    if (allocator.kind == KIND_FIXED) return *(const gpu_fixed *)allocator.state;
    const gpu_bump *bump = allocator.state;
    return (gpu_fixed){bump->memory, bump->size, gpu_bump_used(bump)};
}

/// Moves the offset to `used` if it still stands where `view` saw it, and otherwise updates the view.
static inline INLINE bool linear_move(gpu_allocator allocator, gpu_fixed *view, size_t used) {
    if (allocator.kind == KIND_FIXED) {
        ((gpu_fixed *)allocator.state)->used = used;
        return true;
    }
    size_t expected = view->used;
    if (used < expected) gpu_fence_block(); // Another thread may be given these bytes next.
    view->used = gpu_atomic_cas(&((gpu_bump *)allocator.state)->used, (uint32_t)expected, (uint32_t)used);
    return view->used == expected;
}

static void *linear_alloc(gpu_allocator allocator, size_t size, size_t alignment) {
    for (gpu_fixed view = linear_view(allocator);;) {
        size_t padding = -((uintptr_t)view.memory + view.used) & (alignment - 1), room = view.size - view.used;
        if (padding > room || size > room - padding) return NULL;
        size_t start = view.used + padding;
        if (linear_move(allocator, &view, start + size)) return view.memory + start;
    }
}

/// Whether the block lies in what has been given out. In a checked build, it is a failure if not.
static inline INLINE bool linear_holds(gpu_fixed view, const void *block, size_t size, const char *site) {
    size_t start = (uintptr_t)block - (uintptr_t)view.memory;
    if (start <= view.used && size <= view.used - start) return true;
    if (!__cgpu_is_checked()) return false;
    __cgpu_fail(GPU_FAILURE_INVALID_FREE, site, "the block is already freed, or did not come from this allocator", 0,
                0);
}

/// Whether the block was the latest, and now has the new size. A size of zero returns it.
static bool linear_resize(gpu_allocator allocator, void *block, size_t old_size, size_t size) {
    gpu_fixed view = linear_view(allocator);
    size_t start = (uintptr_t)block - (uintptr_t)view.memory;
    if (!linear_holds(view, block, old_size, "")) return false;
    return start + old_size == view.used && size <= view.size - start && linear_move(allocator, &view, start + size);
}

// Containers allocate seldom and from many places, so they share one copy of the heap's fast paths.
static NOINLINE void *heap_alloc(size_t size, size_t alignment) { return aligned_alloc(alignment, size); }
static NOINLINE void *heap_resize(void *block, size_t size) { return realloc(block, size); }
static NOINLINE void heap_free(void *block) { free(block); }

/// Every block takes a byte, so that each has an address of its own.
static size_t at_least_one(size_t size) { return size ? size : 1; }

/// Under --checked, cgpu-cc calls this before the user's own calls of gpu_allocator_free and gpu_allocator_resize.
NOINLINE void __cgpu_check_allocation(const gpu_allocator *allocator, const void *block, size_t size,
                                      const char *site) {
    if (block && is_linear(*allocator)) linear_holds(linear_view(*allocator), block, at_least_one(size), site);
    if (IS_HEAP(*allocator) && !__cgpu_replaces_malloc()) __cgpu_check_block(block, site);
}

void *gpu_allocator_alloc(gpu_allocator allocator, size_t size, size_t alignment) {
    if (__builtin_popcountl(alignment) != 1) return NULL;
    size = at_least_one(size);
    if (is_linear(allocator)) return linear_alloc(allocator, size, alignment);
    if (IS_HEAP(allocator)) return heap_alloc(size, alignment);
    if (IS_CUSTOM(allocator)) return ((gpu_custom *)allocator.state)->alloc(allocator.state, size, alignment);
    if (__cgpu_is_checked())
        __cgpu_fail(GPU_FAILURE_PANIC, "", "the allocator is not initialized, or belongs to another module", 0, 0);
    return NULL;
}

void gpu_allocator_free(gpu_allocator allocator, void *block, size_t size) {
    if (!block) return;
    if (is_linear(allocator))
        linear_resize(allocator, block, at_least_one(size), 0);
    else if (IS_HEAP(allocator))
        heap_free(block);
    else if (IS_CUSTOM(allocator))
        ((gpu_custom *)allocator.state)->free(allocator.state, block, at_least_one(size));
}

void *gpu_allocator_resize(gpu_allocator allocator, void *block, size_t old_size, size_t size, size_t alignment) {
    if (!block) return gpu_allocator_alloc(allocator, size, alignment);
    old_size = at_least_one(old_size);
    size = at_least_one(size);
    if (is_linear(allocator) && (linear_resize(allocator, block, old_size, size) || size <= old_size)) return block;
    if (IS_HEAP(allocator) && alignment <= MALLOC_ALIGNMENT) return heap_resize(block, size);
    void *moved = gpu_allocator_alloc(allocator, size, alignment);
    if (!moved) return NULL;
    memcpy(moved, block, size < old_size ? size : old_size);
    gpu_allocator_free(allocator, block, old_size);
    return moved;
}
