#include "guards.h"

#include <gpu.h>

#define DEFINE_KERNEL(name, guard)                                           \
    GPU_KERNEL void name(uint32_t *marks, uint64_t offset, uint64_t bound) { \
        uint64_t id = gpu_global_id(GPU_X);                                  \
        if (guard) marks[id] = 1;                                            \
    }
GUARDS(DEFINE_KERNEL)
