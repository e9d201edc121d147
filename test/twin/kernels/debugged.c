// Built with -g, for gdb and for AddressSanitizer.
#include <assert.h>
#include <gpu.h>

static void store(float *cells, uint32_t index) {
#line 100
    cells[index] = 1;
}

float table[4];

GPU_KERNEL void fill(float *data, uint32_t table_index) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
#line 200
    store(data, i);
    store(table, table_index);
}

/// Threads that stop, and a block that diverges, leave frames behind on stacks that the next block uses.
GPU_KERNEL void fill_after_barrier(float *data, uint32_t own_index, uint32_t shared_index, bool misbehave) {
    uint32_t i = (uint32_t)gpu_global_id(GPU_X);
    float own[4];
    assert(!misbehave || i % 3);
    if (misbehave && i == 20) gpu_sync_threads();
    gpu_sync_threads();
#line 300
    store(data, i);
    store(own, own_index);
    store(gpu_dynamic_shared(), shared_index);
    data[i] += own[shared_index % 4];
}
