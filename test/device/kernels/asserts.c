// Built at each optimization level, with a KERNEL of that name.
#include "failures.h"

#include <assert.h>
#include <gpu.h>

__attribute__((noinline)) static uint32_t checked(uint32_t value, bool holds) {
#line 100
    assert(holds);
    return value;
}

/// Passes values round the block, with asserts in divergent branches. Thread `culprit` fails the one at `place`.
GPU_KERNEL void KERNEL(uint32_t *results, uint32_t place, uint32_t culprit) {
    GPU_SHARED uint32_t cells[256];
    uint32_t own = gpu_thread_idx(GPU_X), value = own;
#line 200
    if (own % 2) assert(own != culprit || place != BEFORE_BARRIER);
    for (uint32_t round = 0; round < 4; round++) {
        cells[own] = own % 3 ? checked(value, own != culprit || place != IN_CALLEE) : value;
        gpu_sync_threads();
        if (own % 5) assert(own != culprit || place != IN_LOOP || round < 2);
        value = cells[(own + 77) % 256] * 3 + gpu_shfl_xor(round, 1);
        gpu_sync_threads();
    }
    results[own] = value;
}
