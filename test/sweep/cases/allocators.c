// The heap against glibc's, and gpu/allocator.h against plain arithmetic.
#include "test/sweep/case.h"

#include <gpu/allocator.h>
#include <stdlib.h>

#ifndef __CGPU__
/// Mostly small, and now and then of several pages.
static void block_sizes(struct draw *draw) {
    static const size_t special[] = {1, 15, 16, 17, 255, 4096, 4097, 70000};
    GIVE(draw, draw->is_special ? CHOOSE(draw, special) : 1 + choose(draw, 4 << choose(draw, 11)));
}

static void alignments(struct draw *draw) { GIVE(draw, (size_t)1 << choose(draw, 7)); }
#endif

#define SIZE IN(0, size_t)
#define NEW_SIZE IN(1, size_t)
#define ALIGNMENT IN(2, size_t)
#define KEPT (SIZE < NEW_SIZE ? SIZE : NEW_SIZE)

enum { STRIDE = 13 }; // Touching every byte would only take longer.

static void *fill(unsigned char *block, size_t size, uint64_t seed) {
    for (size_t i = 0; block && i < size; i += STRIDE) block[i] = (unsigned char)mix(seed, i);
    return block;
}

/// Zero for no block.
static uint64_t digest_of(const unsigned char *block, size_t size) {
    uint64_t digest = block != NULL;
    for (size_t i = 0; block && i < size; i += STRIDE) digest = mix(digest, block[i]);
    return digest;
}

#define PUT_BLOCK(block, size, alignment) \
    PUT(digest_of(block, size));          \
    PUT((uintptr_t)(block) % (alignment))

#define HEAP_CASE(name) CASE(name, FROM(block_sizes, block_sizes, alignments))

HEAP_CASE(malloc) {
    void *first = fill(malloc(SIZE), SIZE, NEW_SIZE), *second = fill(malloc(NEW_SIZE), NEW_SIZE, SIZE);
    PUT_BLOCK(first, SIZE, 16);
    PUT_BLOCK(second, NEW_SIZE, 16);
    free(first);
    free(second);
}

HEAP_CASE(calloc) {
    free(fill(malloc(3 * SIZE), 3 * SIZE, NEW_SIZE));
    void *block = calloc(3, SIZE), *too_large = calloc(SIZE + 1, SIZE_MAX / (SIZE + 1) + 1);
    PUT_BLOCK(block, 3 * SIZE, 16);
    PUT(too_large == NULL);
    free(block);
    free(too_large);
}

HEAP_CASE(realloc) {
    void *block = fill(realloc(NULL, SIZE), SIZE, NEW_SIZE), *moved = realloc(block, NEW_SIZE);
    PUT_BLOCK(moved, KEPT, 16);
    free(moved ? moved : block);
}

HEAP_CASE(aligned_alloc) {
    size_t alignment = ALIGNMENT * ALIGNMENT;
    void *block = fill(aligned_alloc(alignment, SIZE), SIZE, NEW_SIZE);
    PUT_BLOCK(block, SIZE, alignment);
    free(block);
}

/// Allocates, resizes and frees a block. The host shows what must be kept.
#define USE_ALLOCATOR(allocator)                                                                                    \
    void *block =                                                                                                   \
        fill(DEVICE_OR_HOST(gpu_allocator_alloc(allocator, SIZE, ALIGNMENT), aligned_alloc(ALIGNMENT, SIZE)), SIZE, \
             NEW_SIZE);                                                                                             \
    PUT_BLOCK(block, SIZE, ALIGNMENT);                                                                              \
    ON_DEVICE(block = gpu_allocator_resize(allocator, block, SIZE, NEW_SIZE, ALIGNMENT));                           \
    PUT_BLOCK(block, KEPT, ALIGNMENT);                                                                              \
    DEVICE_OR_HOST(gpu_allocator_free(allocator, block, NEW_SIZE), free(block))

HEAP_CASE(gpu_heap_allocator) { USE_ALLOCATOR(gpu_heap_allocator()); }

#ifdef __CGPU__
struct counting {
    gpu_custom custom;
    size_t live_bytes;
};

static void *counted_alloc(gpu_custom *self, size_t size, size_t alignment) {
    ((struct counting *)self)->live_bytes += size;
    return aligned_alloc(alignment, size);
}

static void counted_free(gpu_custom *self, void *block, size_t size) {
    ((struct counting *)self)->live_bytes -= size;
    free(block);
}
#endif

HEAP_CASE(gpu_custom_allocator) {
    ON_DEVICE(struct counting counting = {{counted_alloc, counted_free}, 0});
    USE_ALLOCATOR(gpu_custom_allocator(&counting.custom));
    EXPECT(counting.live_bytes, 0);
}

// A first block of one byte makes the second need padding.
CASE(gpu_fixed, FROM(sizes, sizes, alignments)) {
    enum { ROOM = 100 };
    UNUSED size_t size = SIZE + 1, new_size = NEW_SIZE + 1;
    bool fits = ALIGNMENT + size <= ROOM, grows = fits && ALIGNMENT + new_size <= ROOM;
#ifdef __CGPU__
    _Alignas(64) char memory[ROOM];
    gpu_fixed fixed;
    gpu_fixed_init(&fixed, memory, sizeof memory);
    gpu_allocator allocator = gpu_fixed_allocator(&fixed);
    void *block;
#endif
    EXPECT(offset_in(memory, gpu_allocator_alloc(allocator, 1, 1)), 0);
    EXPECT(offset_in(memory, block = gpu_allocator_alloc(allocator, size, ALIGNMENT)), fits ? ALIGNMENT : SIZE_MAX);
    EXPECT(gpu_fixed_used(&fixed), fits ? ALIGNMENT + size : 1);
    if (!fits) return;
    EXPECT(offset_in(memory, gpu_allocator_resize(allocator, block, size, new_size, ALIGNMENT)),
           grows ? ALIGNMENT : SIZE_MAX);
    size = grows ? new_size : size;
    EXPECT(gpu_fixed_used(&fixed), ALIGNMENT + size);
    ON_DEVICE(gpu_allocator_free(allocator, block, size));
    EXPECT(gpu_fixed_used(&fixed), ALIGNMENT);
    EXPECT(gpu_allocator_alloc(allocator, 1, 3) == NULL, true);
}
