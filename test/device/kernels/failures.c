#include "failures.h"

#include <assert.h>
#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

/// Threads from `first` on stop. The others count themselves.
GPU_KERNEL void stop(uint32_t way, uint32_t first, uint32_t *survivors) {
    size_t id = gpu_global_id(GPU_X) + gpu_global_dim(GPU_X) * gpu_global_id(GPU_Y);
#line 100
    if (way == BY_ASSERT) assert(id < first);
    if (way == BY_PANIC && id >= first) gpu_panic("no way on");
    if (way == BY_UNREACHABLE && id >= first) gpu_unreachable();
    if (way == BY_ABORT && id >= first) abort();
    if (way >= BY_EXIT && id >= first) exit(way == BY_EXIT ? -42 : 0);
    gpu_atomic_add(survivors, 1);
}

GPU_KERNEL void flood_then_fail(uint32_t count) {
    for (uint32_t i = 0; i < count; i++) printf("%u\n", i);
#line 200
    assert(count == 0);
}

typedef GPU_SLICE(const int32_t) input_slice;

static int32_t element_of(input_slice slice, size_t index) {
#line 300
    return gpu_at(slice, index);
}

/// Copies a part of `from` to `to`, by way of an array.
GPU_KERNEL void copy_part(GPU_SLICE(int32_t) to, input_slice from, size_t first, size_t count) {
    int32_t cells[6];
    GPU_SLICE(int32_t) own = GPU_SLICE_OF_ARRAY(cells);
    size_t i = gpu_global_id(GPU_X);
#line 400
    input_slice part = gpu_subslice(from, first, count);
    gpu_at(own, i) = element_of(part, i);
    gpu_at(to, i) = cells[i];
}
