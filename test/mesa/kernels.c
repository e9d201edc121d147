// Kernels that stopped one of Mesa's compilers. They are only compiled.
#include <gpu.h>
#include <stdlib.h>

// Honeykrisp peeled these loops for good.

GPU_KERNEL void two_checks(GPU_SLICE(uint32_t) from, GPU_SLICE(uint32_t) to) {
    gpu_at(to, gpu_global_id(GPU_X)) = gpu_at(from, gpu_global_id(GPU_X));
}

GPU_KERNEL void two_limits(char *to, const char *from) {
    uint32_t i = 0;
    for (; i * i != 40000; i++) {
        to[i] = from[i];
        if (i * i * i == 1000000) break;
        to[i + 300] = 1;
    }
    to[i] = 0;
}

/// With a large block, Turnip ended the process.
GPU_KERNEL void allocate_across_barrier(uint32_t *sums) {
    GPU_SHARED uint32_t *arrays[1024];
    uint32_t thread = gpu_flat_thread_idx();
    arrays[thread] = calloc(thread + 1, sizeof(uint32_t));
    gpu_sync_threads();
    uint32_t *neighbours = arrays[thread ^ 1];
    sums[thread] = neighbours ? neighbours[0] : 0;
    free(neighbours);
}

static uint32_t count_paths(uint32_t steps) { // NOLINT(misc-no-recursion)
    return steps < 2 ? 1 : count_paths(steps - 1) + count_paths(steps - 2);
}

/// At 32 lanes, ANV refused these a stack of 8 KiB.
GPU_KERNEL void recurse(uint32_t *steps) { *steps = count_paths(*steps); }
GPU_KERNEL void recurse_and_vote(uint32_t *steps) { *steps = gpu_popcount(count_paths(*steps) > 8); }
