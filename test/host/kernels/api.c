#include <assert.h>
#include <gpu.h>
#include <stdio.h>

uint32_t counter = 5;

GPU_KERNEL void add(float *data, float by, uint32_t count) {
    for (size_t i = gpu_global_id(GPU_X); i < count; i += gpu_global_dim(GPU_X)) data[i] += by;
}

GPU_KERNEL void speak(uint32_t tag, uint32_t count) {
    for (uint32_t line = 0; line < count; line++) printf("%u line %u\n", tag, line);
}

GPU_KERNEL void count_up(void) { gpu_atomic_add(&counter, 1); }

GPU_KERNEL void stop(uint32_t thread) { assert(gpu_global_id(GPU_X) != thread); }

/// Some devices align a parameter of this type otherwise than a struct's field.
GPU_KERNEL void sum(char first, gpu_double4 wide, double *total) { *total = first + wide.x + wide.y + wide.z + wide.w; }

GPU_KERNEL void spin(uint32_t *state, uint32_t steps) {
    uint32_t x = *state;
    for (uint32_t i = 0; i < steps; i++) x = x * x + 12345;
    *state = x;
}

GPU_KERNEL void decide(bool flag, int32_t *results) {
    results[0] = flag;
    results[1] = !flag;
    results[2] = flag ? 10 : 20;
}
