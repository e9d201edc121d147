// Kernels whose locals or stacks are too large for a driver's private memory.
#include "locals.h"

#include <gpu.h>

static uint32_t flat_id(void) {
    uint32_t row = gpu_block_idx(GPU_Z) * gpu_grid_dim(GPU_Y) + gpu_block_idx(GPU_Y);
    return (row * gpu_grid_dim(GPU_X) + gpu_block_idx(GPU_X)) * gpu_flat_block_dim() + gpu_flat_thread_idx();
}

/// The result becomes the next launch's seed.
GPU_KERNEL void use_table(uint32_t *values, uint64_t *addresses) {
    struct table table;
    uint32_t id = flat_id(), seed = values[id];
    fill_table(&table, seed);
    if (addresses) addresses[id] = (uintptr_t)&table;
    gpu_sync_threads();
    values[id] = sum_table(&table, seed);
}

static _Thread_local uint32_t own = 40;

/// One pointer reaches a local, a thread-local variable, shared memory and a buffer.
GPU_KERNEL void reach_everywhere(uint32_t *values, struct wide_arguments arguments) {
    GPU_SHARED uint32_t shared[64];
    uint32_t local[8192], id = flat_id(), thread = gpu_flat_thread_idx();
    local[id] = 10;
    shared[thread] = 20;
    values[id] = 30;
    uint32_t *volatile places[] = {&local[id], &shared[thread], &values[id], &own};
    gpu_atomic_add(places[id % 4], arguments.words[19] + arguments.words[0]);
    values[id] = local[id] + 100 * shared[thread] + 10000 * values[id] + 1000000 * own;
}

GPU_KERNEL void recurse(uint32_t *values, struct wide_arguments arguments) {
    values[flat_id()] = descend(&values[flat_id()], arguments.words[19]);
}

GPU_KERNEL void recurse_from_table(uint32_t *values, struct wide_arguments arguments) {
    struct table table;
    uint32_t seed = values[flat_id()];
    fill_table(&table, seed);
    uint32_t result = descend(&table.words[TABLE_WORDS - 1], arguments.words[19]);
    values[flat_id()] = result + sum_table(&table, seed);
}
