#include "language.h"

#include <gpu.h>

_Static_assert(sizeof(void *) == 8 && sizeof(long) == 8 && (char)-1 < 0 && sizeof(long double) == sizeof(double),
               "kernels have one data model");

GPU_KERNEL void echo_arguments(int8_t small, double real, uint16_t medium, struct padded padded, char after_padding,
                               struct aligned aligned, union either either, struct triple triple, gpu_float4 vector,
                               bool flag, int64_t large, struct echo *echo) {
    // A parameter is the thread's own, so the second thread must not see the first one's change.
    padded.number += 1;
    echo[gpu_thread_idx(GPU_X)] =
        (struct echo){small, real, medium, padded, after_padding, aligned, either, triple, vector, flag, large};
}

/// The threads take turns at global, shared and private memory, through one pointer.
GPU_KERNEL void hash_lists(uint32_t *hashes, struct node *global) {
    GPU_SHARED struct node shared[16 * NODE_COUNT];
    struct node private[NODE_COUNT];
    uint32_t own = gpu_thread_idx(GPU_X), first = own / 3 * NODE_COUNT;
    hashes[own] = hash_a_list(own % 3 == 0 ? global + first : own % 3 == 1 ? shared + first : private, own);
}

GPU_KERNEL void loop(uint32_t *state, uint32_t steps) { *state = scramble(*state, steps); }

GPU_KERNEL void recurse(uint32_t *data, uint32_t depth) { data[8 + gpu_thread_idx(GPU_X)] = descend(depth, data); }

static uint32_t twice(uint32_t x) { return 2 * x; }
static uint32_t squared(uint32_t x) { return x * x; }
uint32_t (*operations[])(uint32_t) = {twice, squared};

GPU_KERNEL void call_through_pointers(uint32_t *results) {
    uint32_t own = gpu_thread_idx(GPU_X);
    results[own] = operations[own % 2](own);
}
