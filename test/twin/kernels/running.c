#include <assert.h>
#include <gpu.h>

uint32_t counter;

GPU_KERNEL void count(uint32_t *result) { *result = ++counter; }

GPU_KERNEL void divide(float *values) { values[gpu_global_id(GPU_X)] /= 3; }

/// No block ends until all have started.
GPU_KERNEL void gather(uint32_t *arrived) {
    gpu_atomic_add(arrived, 1);
    while (gpu_atomic_load(arrived) < gpu_grid_dim(GPU_X)) continue;
}

/// The first warp polls for what the last one does.
GPU_KERNEL void poll(uint32_t *flag) {
    if (gpu_warp_id() + 1 == gpu_warp_count()) gpu_atomic_store(flag, 1);
    while (!gpu_any(gpu_atomic_load(flag))) continue;
}

static void mark_unless_stopped(uint32_t *marks, uint32_t period) {
    uint32_t id = gpu_block_idx(GPU_X) * gpu_flat_block_dim() + gpu_flat_thread_idx();
    marks[id]++;
    assert(id % period != 0);
    marks[id]++;
}

GPU_KERNEL void stop_in_rows(uint32_t *marks, uint32_t period) { mark_unless_stopped(marks, period); }

GPU_KERNEL void stop_after_barrier(uint32_t *marks, uint32_t period) {
    gpu_sync_threads();
    mark_unless_stopped(marks, period);
    gpu_sync_threads();
}

/// Each thread keeps a mebibyte across a barrier.
GPU_KERNEL void keep_much(uint32_t *sums, uint32_t step) {
    uint32_t own = gpu_thread_idx(GPU_X), cells[1 << 18];
    for (uint32_t i = 0; i < 1 << 18; i += step) cells[i] = own;
    gpu_sync_threads();
    for (uint32_t i = 0; i < 1 << 18; i += step) sums[own] += cells[i];
}

static uint32_t sink(uint32_t depth, volatile uint32_t *above) {
    volatile uint32_t cells[1 << 17];
    cells[depth % 2] = *above;
    return depth ? sink(depth - 1, &cells[depth % 2]) + cells[depth % 2] : 0;
}

GPU_KERNEL void recurse_with_much(uint32_t *result, uint32_t depth) { *result = sink(depth, result); }
