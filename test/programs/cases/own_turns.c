// Lanes come to a barrier and a shuffle in different turns of a loop, through a function that makes them only
// sometimes.
#include <gpu.h>
#include <stdio.h>

enum { THREADS = 128 };

static volatile uint32_t turns = 5;

__attribute__((noinline)) static uint32_t from_neighbours(bool is_due, uint32_t value) {
    GPU_SHARED uint32_t cells[THREADS];
    if (!is_due) return 0;
    uint32_t own = gpu_thread_idx(GPU_X);
    cells[own] = gpu_shfl_xor(value, 1);
    gpu_sync_threads();
    return cells[THREADS - 1 - own];
}

GPU_KERNEL void exchange(void) {
    GPU_SHARED uint32_t results[THREADS];
    uint32_t own = gpu_thread_idx(GPU_X), sum = 0;
    for (uint32_t turn = 0; turn < turns; turn++) sum += from_neighbours(turn == own % 5, own * 10 + turn);
    results[own] = sum;
    gpu_sync_threads();
    if (own) return;
    for (uint32_t i = 0; i < THREADS; i++) sum = sum * 31 + results[i];
    printf("%u\n", sum);
}
