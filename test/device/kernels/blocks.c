#include "blocks.h"

#include <gpu.h>

static void record_position(struct position *positions) {
    size_t row = gpu_global_id(GPU_Y) + gpu_global_dim(GPU_Y) * gpu_global_id(GPU_Z);
    struct position *own = &positions[gpu_global_id(GPU_X) + gpu_global_dim(GPU_X) * row];
    for (gpu_axis axis = GPU_X; axis <= GPU_Z; axis++) {
        own->thread[axis] = gpu_thread_idx(axis);
        own->block[axis] = gpu_block_idx(axis);
        own->block_dim[axis] = gpu_block_dim(axis);
        own->grid_dim[axis] = gpu_grid_dim(axis);
        own->global_id[axis] = gpu_global_id(axis);
        own->global_dim[axis] = gpu_global_dim(axis);
    }
    own->flat_thread = gpu_flat_thread_idx();
    own->flat_dim = gpu_flat_block_dim();
}

GPU_KERNEL void locate(struct position *positions) { record_position(positions); }

GPU_KERNEL void locate_after_barrier(struct position *positions) {
    gpu_sync_threads();
    record_position(positions);
}

GPU_KERNEL void visit_blocks(uint32_t *visits) { visits[gpu_block_idx(GPU_X)] += gpu_grid_dim(GPU_X); }

GPU_KERNEL void last_block_ids(uint64_t *ids) {
    if (gpu_block_idx(GPU_X) + 1 == gpu_grid_dim(GPU_X)) ids[gpu_thread_idx(GPU_X)] = gpu_global_id(GPU_X);
}

GPU_KERNEL void mark(uint32_t *words, const uint64_t *indexes) {
    words[indexes[gpu_thread_idx(GPU_X)]] = gpu_thread_idx(GPU_X) + 1;
}

GPU_KERNEL GPU_BLOCK_SIZE(TILE_SIZE) void reverse_tiles(uint32_t *data) {
    GPU_SHARED uint32_t tile[TILE_SIZE];
    GPU_SHARED uint8_t tags[TILE_SIZE];
    _Static_assert(_Generic(&tile[0], uint32_t *: true, default: false), "shared memory has a plain type");
    uint32_t own = gpu_thread_idx(GPU_X), mirror = TILE_SIZE - 1 - own;
    tile[own] = data[gpu_global_id(GPU_X)];
    tags[own] = (uint8_t)own;
    gpu_sync_threads();
    data[gpu_global_id(GPU_X)] = tile[mirror] + tags[mirror];
}

/// Fills both kinds of shared memory, then sums each backwards, so that every thread reads what others wrote.
GPU_KERNEL void fill_shared(uint32_t *results) {
    GPU_SHARED uint32_t fixed[STATIC_WORDS];
    uint32_t *dynamic = gpu_dynamic_shared();
    uint32_t count = gpu_dynamic_shared_size() / sizeof *dynamic, own = gpu_thread_idx(GPU_X);
    uint32_t step = gpu_block_dim(GPU_X);
    for (uint32_t i = own; i < STATIC_WORDS; i += step) fixed[i] = 7 * i;
    for (uint32_t i = own; i < count; i += step) dynamic[i] = i * i;
    gpu_sync_threads();
    uint32_t sum = 0;
    for (uint32_t i = own; i < STATIC_WORDS; i += step) sum += fixed[STATIC_WORDS - 1 - i];
    for (uint32_t i = own; i < count; i += step) sum += dynamic[count - 1 - i];
    gpu_atomic_add(&results[0], sum);
    gpu_atomic_max(&results[1], (uint32_t)gpu_dynamic_shared_size());
    gpu_atomic_or(&results[2], (uint32_t)((uintptr_t)dynamic % 16));
}

/// Thread i leaves after `rounds[i]` rounds. In each, those that are left count themselves.
GPU_KERNEL void leave_early(const uint32_t *rounds, uint32_t *counts, uint32_t *totals) {
    uint32_t own = gpu_thread_idx(GPU_X);
    for (uint32_t round = 0;; round++) {
        if (round == rounds[own]) return;
        gpu_atomic_add(&counts[round], 1);
        gpu_sync_threads();
        totals[own] += gpu_atomic_load(&counts[round]);
    }
}

GPU_KERNEL void pass_through_global(uint32_t *cells, uint32_t rounds) {
    uint32_t own = gpu_thread_idx(GPU_X), neighbour = (own + 37) % gpu_block_dim(GPU_X);
    for (uint32_t round = 0; round < rounds; round++) {
        uint32_t seen = cells[neighbour];
        gpu_sync_threads();
        cells[own] = seen * 3 + own;
        gpu_sync_threads();
    }
}

uint32_t launch_count = 100;

// The same body twice: an optimizer must not make one kernel call the other.
GPU_KERNEL void add_first(uint32_t *total, const uint32_t *step) { *total += *step + launch_count++; }
GPU_KERNEL void add_second(uint32_t *total, const uint32_t *step) { *total += *step + launch_count++; }
