// Built with --checked.
#include "mistakes.h"

#include <gpu.h>

static void use(uint32_t *cell, uint32_t how, uint32_t *result) {
#line 200
    if (how == READ) *result = *cell;
    if (how == WRITE) *(uint8_t *)cell = 1;
    if (how == WRITE_NEXT_BYTE) ((uint8_t *)cell)[1] = 1;
    if (how == ADD_ATOMICALLY) gpu_atomic_add(cell, 1);
}

/// Thread 0 uses a cell, and then thread `rival` does. Other threads read it just before the rival, if `crowd`.
GPU_KERNEL void share(uint32_t *results, uint32_t first, uint32_t between, uint32_t second, uint32_t rival,
                      bool crowd) {
    GPU_SHARED uint32_t cells[4];
    uint32_t *cell = gpu_dynamic_shared_size() ? gpu_dynamic_shared() : &cells[2];
    uint32_t own = gpu_thread_idx(GPU_X);
    if (own == 0) use(cell, first, &results[own]);
    if (crowd && own / gpu_warp_size() == rival / gpu_warp_size()) use(cell, READ, &results[own]);
    if (between == BARRIER) gpu_sync_threads();
    if (between == WARP_BARRIER) gpu_sync_warp();
    if (own == rival) use(cell, second, &results[own]);
}

/// It has no barrier at all, so it runs as a loop.
GPU_KERNEL void forget_barrier(uint32_t *results) {
    GPU_SHARED uint32_t tile[8][8];
    uint32_t x = gpu_thread_idx(GPU_X), y = gpu_thread_idx(GPU_Y);
#line 300
    tile[y][x] = x;
    results[8 * y + x] = tile[x][y];
}

GPU_KERNEL void count_under_a_lock(uint32_t *total) {
    GPU_SHARED uint32_t lock, count;
    if (gpu_thread_idx(GPU_X) == 0) lock = count = 0;
    gpu_sync_threads();
    while (gpu_atomic_cas_explicit(&lock, 0, 1, GPU_ACQUIRE) != 0) continue;
    count++;
    gpu_atomic_store_explicit(&lock, 0, GPU_RELEASE);
    gpu_sync_threads();
    if (gpu_thread_idx(GPU_X) == 0) *total = count;
}

/// Each block reads what it never wrote, and leaves zeros for the next.
GPU_KERNEL void read_unwritten(float *results) {
    GPU_SHARED float cells[32];
    float *dynamic = gpu_dynamic_shared();
    uint32_t own = gpu_thread_idx(GPU_X);
    results[2 * gpu_global_id(GPU_X)] = cells[own];
    results[2 * gpu_global_id(GPU_X) + 1] = dynamic[own];
    cells[own] = dynamic[own] = 0;
}
