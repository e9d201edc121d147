#include "assert_run.h"

#include <assert.h>
#include <gpu.h>
#include <stdlib.h>

/// Each thread passes its value to a neighbour, across a barrier that a failed thread never reaches.
GPU_KERNEL void rotate(const int32_t *values, int32_t *rotated) {
    GPU_SHARED int32_t passed[BLOCK_SIZE];
    uint32_t thread = gpu_thread_idx(GPU_X);
    int32_t value = values[gpu_global_id(GPU_X)];
#line ASSERT_LINE
    assert(value != FAILS_ASSERT);
#line PANIC_LINE
    if (value == PANICS) gpu_panic("on purpose");
    if (value == EXITS) exit(EXIT_STATUS);
    passed[thread] = value;
    gpu_sync_threads();
    rotated[gpu_global_id(GPU_X)] = passed[(thread + 1) % BLOCK_SIZE];
}

GPU_KERNEL void gather(GPU_SLICE(const int32_t) values, const uint32_t *indexes, int32_t *gathered) {
    size_t i = gpu_global_id(GPU_X);
#line SLICE_LINE
    gathered[i] = gpu_at(values, indexes[i]);
}
