#include "bump_allocator.h"

#include <gpu.h>
#include <gpu/allocator.h>

GPU_KERNEL void allocate_together(struct block *blocks, struct arena *arenas) {
    GPU_SHARED gpu_bump bump;
    GPU_SHARED uint8_t memory[ARENA_SIZE];
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    struct block *block = &blocks[i];
    struct arena *arena = &arenas[gpu_block_idx(GPU_X)];
    gpu_allocator allocator = gpu_bump_allocator(&bump);

    gpu_bump_init(&bump, memory, sizeof memory);
    uint8_t *bytes = gpu_allocator_alloc(allocator, block->size, block->alignment);
    if (bytes) write_pattern(bytes, block->size, i);
    gpu_sync_threads();
    block->address = (uintptr_t)bytes;
    if (bytes) block->damage = count_damage(bytes, block->size, i);
    size_t used = gpu_bump_used(&bump);

    gpu_bump_init(&bump, memory, sizeof memory);
    if (gpu_thread_idx(GPU_X) != gpu_block_dim(GPU_X) - 1) return;
    arena->address = (uintptr_t)memory;
    arena->used = used;
    void *older = gpu_allocator_alloc(allocator, 10, 1), *latest = gpu_allocator_alloc(allocator, ARENA_SIZE - 10, 1);
    arena->used_by_two = gpu_bump_used(&bump);
    gpu_allocator_free(allocator, older, 10);
    arena->used_after_older = gpu_bump_used(&bump);
    gpu_allocator_free(allocator, latest, ARENA_SIZE - 10);
    arena->used_after_latest = gpu_bump_used(&bump);
    arena->reuses_latest = gpu_allocator_alloc(allocator, 1, 1) == latest;
}
