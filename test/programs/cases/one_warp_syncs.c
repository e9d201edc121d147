// gpu_sync_warp waits for no other warp: here the first makes more such calls than the rest, which wait at a barrier.
#include <gpu.h>
#include <stdio.h>

enum { THREADS = 128, ROUNDS = 3 };

GPU_KERNEL void first_warp_alone(void) {
    GPU_SHARED uint32_t cells[THREADS];
    uint32_t own = gpu_thread_idx(GPU_X);
    cells[own] = own;
    if (gpu_warp_id() == 0) {
        for (uint32_t round = 0; round < ROUNDS; round++) {
            gpu_sync_warp();
            uint32_t other = cells[own ^ 1 << round];
            gpu_sync_warp();
            cells[own] += other;
        }
    }
    gpu_sync_threads();
    if (own == THREADS - 1) printf("%u %u\n", cells[0], cells[7]);
}
