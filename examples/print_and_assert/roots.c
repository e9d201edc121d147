#include <assert.h>
#include <gpu.h>
#include <math.h>
#include <stdio.h>

GPU_KERNEL void print_roots(GPU_SLICE(const float) numbers) {
    uint32_t i = gpu_thread_idx(GPU_X);
    float number = gpu_at(numbers, i);
    assert(number >= 0);
    printf("thread %u: the square root of %g is %.4f\n", i, number, sqrtf(number));
}
