// Kernels that pass and fail in each way that run-programs must tell apart.
#include <assert.h>
#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

static volatile int calls;
static void *volatile kept;

int main(void) { printf("one\ntwo\n"); }

GPU_KERNEL void count(void) { printf("%d\n", ++calls); }
GPU_KERNEL void width(void) { printf("%u\n", gpu_warp_size()); }
GPU_KERNEL void sum(short a, int b) { printf("%d\n", a + b); }
GPU_KERNEL void leave(int status) { exit(status); }
GPU_KERNEL void fail(void) { assert(calls < 0); }

GPU_KERNEL void last_thread(void) {
    if (gpu_global_id(GPU_X) + 1 == gpu_global_dim(GPU_X)) printf("%zu\n", gpu_global_id(GPU_X));
}

GPU_KERNEL void spin(void) {
    while (calls >= 0) continue;
}

GPU_KERNEL void wild_store(void) { *(volatile int *)kept = 1; }

GPU_KERNEL void leak(void) {
    kept = malloc(20 << 20);
    assert(kept);
}
