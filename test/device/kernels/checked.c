// Built with --checked.
#include "failures.h"

#include <gpu.h>
#include <stdlib.h>

int32_t table[40];

GPU_KERNEL void compute(int32_t *result, const int32_t *pointer, uint32_t check, int32_t a, int32_t b) {
    switch (check) {
#line 100
    case ARRAY_BOUNDS: *result = table[a] + b; break;
    case ADDITION: *result = a + b; break;
    case DIVISION: *result = a / b; break;
    case SHIFT: *result = a << b; break;
    case NULL_POINTER: *result = *pointer; break;
    default: __builtin_unreachable();
    }
}

GPU_KERNEL void sum_in_warp(int32_t *result, int32_t value) {
#line 200
    int32_t sum = gpu_warp_reduce_sum(value);
    if (gpu_lane_id() == 0) *result = sum;
}

GPU_KERNEL void allocate_and_free(char **kept, uint32_t offset, uint32_t times) {
    *kept = malloc(64);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the mistake is the test.
    for (uint32_t i = 0; i < times; i++) free(*(char *volatile *)kept + offset);
}
