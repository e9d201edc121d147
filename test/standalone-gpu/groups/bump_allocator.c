#include "kernels/bump_allocator.h"
#include "placement.h"

enum { THREADS = 101, LARGEST_ALIGNMENT = 32 };

static void check_arena(size_t index, struct block *blocks, const struct arena *arena, bool overfills) {
    struct placement placement = check_placement(blocks, THREADS);
    EXPECT_EQUAL(index, placement.refused > 0, overfills);
    EXPECT_EQUAL(index, placement.end, arena->address + arena->used);
    EXPECT(arena->used <= ARENA_SIZE && arena->used < placement.bytes + THREADS * LARGEST_ALIGNMENT,
           "%" PRIu64 " bytes are used for %" PRIu64, arena->used, placement.bytes);
    for (struct block *block = blocks; block < blocks + THREADS; block++) {
        if (block->address) EXPECT(block->address >= arena->address, "a block lies before its arena");
        if (!block->address)
            EXPECT(arena->used + block->size + block->alignment - 1 > ARENA_SIZE, "%u bytes had room", block->size);
    }
    EXPECT_EQUAL(index, arena->used_by_two, ARENA_SIZE);
    EXPECT_EQUAL(index, arena->used_after_older, ARENA_SIZE);
    EXPECT_EQUAL(index, arena->used_after_latest, 10);
    EXPECT_EQUAL(index, arena->reuses_latest, true);
}

/// Every other block of threads asks for more than its arena holds.
void test_bump_allocator(void) {
    uint32_t arena_count = scaled(23, 2), count = arena_count * THREADS;
    struct block *requests = HOST(struct block, count);
    for (size_t i = 0; i < count; i++) {
        requests[i].size = (i / THREADS % 2 ? ARENA_SIZE / THREADS : 0) + 1 + any_below(40);
        requests[i].alignment = LARGEST_ALIGNMENT >> any_below(6);
    }
    gpu_buffer *block_buffer = UPLOAD(requests, count), *arena_buffer = OUTPUT(struct arena, arena_count);
    LAUNCH(allocate_together, blocks_of(arena_count, THREADS), block_buffer, arena_buffer);
    struct block *blocks = download(block_buffer);
    const struct arena *arenas = download(arena_buffer);
    for (size_t i = 0; i < arena_count; i++) check_arena(i, blocks + i * THREADS, &arenas[i], i % 2);
}
