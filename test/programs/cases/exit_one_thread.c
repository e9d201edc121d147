// exit(0) ends its own thread and no other of the warp, from any depth of calls and by any way of calling it.
#include <gpu.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 96, WAYS = 8 };

static uint32_t survivors, steps;
static volatile int zero;
static void (*volatile exit_pointer)(int) = exit;

__attribute__((noinline)) static _Noreturn void leave(void) { _Exit(0); }

__attribute__((noinline)) static uint32_t descend(uint32_t depth, bool leaves) {
    if (depth == 0 && leaves) exit(zero);
    if (depth == 0) return 1;
    uint32_t below = descend(depth - 1, leaves);
    gpu_atomic_add(&steps, below);
    return below + 1;
}

static int compare_or_leave(const void *a, const void *b) {
    if (*(const int *)a < 0 || *(const int *)b < 0) {
        gpu_atomic_add(&steps, 1000);
        exit(0);
    }
    return *(const int *)a - *(const int *)b;
}

GPU_KERNEL void thin_out(void) {
    uint32_t way = gpu_thread_idx(GPU_X) % WAYS;
    if (way == 0) exit(0);
    if (way == 1) leave();
    if (way == 2) exit_pointer(0);
    descend(3, way == 3);
    int numbers[] = {3, way == 4 ? -1 : 1, 2};
    qsort(numbers, 3, sizeof *numbers, compare_or_leave);
    gpu_atomic_add(&survivors, numbers[0]);
    gpu_sync_threads();
    if (gpu_thread_idx(GPU_X) == THREADS - 1) printf("%u survivors, %u steps\n", survivors, steps);
}
