// C that a back end gets wrong, or refuses, without cgpu-cc's help. Inputs come through `io`, so that nothing folds.
#include <assert.h>
#include <gpu.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct node {
    struct node *next;
    int value;
};
extern struct node last;
static struct node first = {&last, 1};
struct node last = {&first, 2};
struct node alone[2] = {{&alone[1], 30}, {&alone[0], 400}};

GPU_KERNEL void follow_rings(int *io) {
    struct node *a = &first, *b = alone;
    for (int steps = io[0]; steps > 0; steps--, a = a->next, b = b->next) io[1] += a->value + b->value;
}

GPU_KERNEL void merge_null(int *io) {
    GPU_SHARED int shared[4];
    int own[4] = {0};
    int *from_shared = io[0] ? shared + io[1] : NULL, *from_own = io[0] ? own + io[1] : NULL;
    for (int i = 0; i < io[1]; i++) {
        if (io[2] != i) continue;
        from_shared = shared + i;
        from_own = own + i;
    }
    volatile uintptr_t bits[] = {(uintptr_t)from_shared, (uintptr_t)from_own};
    if (from_shared) *from_shared = 1;
    if (from_own) *from_own = 1;
    io[3] = (bits[0] == 0) + (bits[1] == 0);
}

GPU_SHARED int north[2], south[2], east[2], west[2];

GPU_KERNEL void list_shared(int *io) {
    int *pair[] = {north, south + 1};
    static int *const others[] = {east, west};
    GPU_SLICE(int) slice = GPU_SLICE_OF_ARRAY(south);
    *pair[io[0]] = 3, *pair[!io[0]] = 4, *others[io[0]] = 5, *others[0] = 6;
    io[1] = north[0], io[2] = gpu_at(slice, io[0]), io[3] = east[0], io[4] = west[0];
}

GPU_KERNEL void choose_shared(int *io) {
    for (int i = 0; i < io[0]; i++) {
        int *chosen = west + 1;
        switch (i) {
        case 0: chosen = north; break;
        case 1: chosen = south; break;
        case 2: chosen = east; break;
        case 3: chosen = west; break;
        case 4: chosen = north + 1; break;
        default: break;
        }
        *chosen = 10 + i;
    }
    io[1] = north[0], io[2] = south[0], io[3] = east[0], io[4] = west[0], io[5] = north[1], io[6] = west[1];
}

GPU_KERNEL void add_one(int *io) { io[0]++; }
GPU_KERNEL void call_kernels(int *io) {
    add_one(io);
    add_one(io);
}

// The library has functions of its own with names such as these.
int y1, swap = 5;
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static GPU_KERNEL void divide(int *io) {
    qsort(io, 3, sizeof *io, compare);
    io[3] = (int)(((unsigned __int128)io[2] << 70) / ((unsigned __int128)io[1] << 68)) + swap + y1;
}

GPU_KERNEL void use_builtins(int *io) {
    float x = (float)io[0] / 4;
    gpu_float2 both = __builtin_elementwise_exp((gpu_float2){x, -x});
    io[1] = __builtin_sinf(x) == sinf(x) && __builtin_powf(x, x) == powf(x, x) && both.y == expf(-x);
    io[2] = (int)__builtin_fmodf(x * 40, 7) + (int)__builtin_powif(x * 4, io[0]);
    memmove(io + 4, io + 3, (size_t)io[0] * sizeof *io);
}

GPU_KERNEL void take_pairs(int *io) {
    float x = (float)io[0] / 4, whole, sine, cosine;
    io[1] = (int)(__builtin_frexpf(x, &io[2]) * 16);
    io[3] = (int)(__builtin_modff(x, &whole) * 4), io[4] = (int)whole;
    __builtin_sincosf(x, &sine, &cosine);
    io[5] = sine == sinf(x) && cosine == cosf(x);
}

GPU_KERNEL void shuffle_constants(int *io) {
    gpu_double4 moved = gpu_shfl_up(((gpu_double4){io[0], 1, 2, io[0]}), 2);
    io[1] = (int)(moved.y + moved.z + moved.w);
}

GPU_KERNEL void use_narrow_atomics(int *io) {
    static atomic_flag flag = ATOMIC_FLAG_INIT;
    static _Atomic unsigned char pair[2] = {5, 9};
    io[1] = atomic_flag_test_and_set(&flag);
    atomic_signal_fence(memory_order_acquire);
    io[2] = atomic_flag_test_and_set(&flag);
    pair[0] += io[0], pair[1] *= 3;
    io[3] = pair[0], io[4] = pair[1];
}

__attribute__((noinline)) void require_positive(int value) { assert(value > 0); }
GPU_KERNEL void fail_first(int *io) { require_positive(io[0]); }
