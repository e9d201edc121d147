#include "steps.h"

#include <assert.h>
#include <gpu.h>
#include <stdio.h>

GPU_SHARED uint32_t board[BLOCK_THREADS];

__attribute__((noinline)) static uint32_t exchange(uint32_t x, uint32_t limit) {
    uint32_t thread = gpu_thread_idx(GPU_X);
    board[thread] = gpu_shfl_xor(x, 1);
    gpu_sync_threads();
#line 100
    assert(thread < limit);
    return board[BLOCK_THREADS - 1 - thread] + fold_crowd(board + thread % CROWD);
}

GPU_KERNEL GPU_BLOCK_SIZE(BLOCK_THREADS) void together(uint32_t *results, uint32_t limit) {
    uint32_t thread = gpu_thread_idx(GPU_X);
    results[thread] = exchange(walk(thread, thread % 7), limit);
}

GPU_KERNEL void alone(uint32_t depth) { printf("%u\n", walk(1, depth)); }
