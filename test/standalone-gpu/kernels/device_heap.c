#include "blocks.h"

#include <assert.h>
#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

GPU_KERNEL void take(GPU_SLICE(struct block) blocks) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    if (i >= blocks.length) return;
    struct block *block = &blocks.data[i];
    uint8_t *bytes = block->alignment > 16 ? aligned_alloc(block->alignment, block->size) : malloc(block->size);
    if (bytes) write_pattern(bytes, block->size, i);
    block->address = (uintptr_t)bytes;
}

/// Each thread frees another's block.
GPU_KERNEL void give(GPU_SLICE(struct block) blocks) {
    if (gpu_global_id(GPU_X) >= blocks.length) return;
    uint32_t i = (uint32_t)(blocks.length - 1 - gpu_global_id(GPU_X));
    struct block *block = &blocks.data[i];
    if (block->address) block->damage = count_damage((uint8_t *)block->address, block->size, i);
    free((void *)block->address);
}

/// Neighbouring lanes are at different calls in each round, until each has made `rounds` and let go.
GPU_KERNEL void churn(uint32_t *damage, uint32_t rounds) {
    uint32_t thread = (uint32_t)gpu_global_id(GPU_X), state = thread, size = 0;
    uint8_t *bytes = NULL;
    for (uint32_t round = 0; round < rounds || bytes; round++) {
        state = state * 1664525 + 1013904223;
        uint32_t new_size = 1 + (state >> 8) % 600;
        if (round == thread % rounds) printf("%u\n", thread);
        if (!bytes) {
            bytes = calloc(new_size, 1);
            assert(bytes);
            damage[thread] += bytes[0] + bytes[new_size / 2] + bytes[new_size - 1];
        } else if (state >> 31 && round < rounds) {
            new_size += size / 2;
            if (new_size < size) new_size = size;
            uint8_t *moved = realloc(bytes, new_size);
            assert(moved);
            bytes = moved;
            damage[thread] += count_damage(bytes, size, thread);
        } else {
            damage[thread] += count_damage(bytes, size, thread);
            free(bytes);
            bytes = NULL;
            new_size = 0;
        }
        size = new_size;
        write_pattern(bytes, size, thread);
    }
}
