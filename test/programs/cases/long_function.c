// A function with so many blocks that cuda and hip split it, and vulkan leaves its loop late. It recurses from within
// the pieces, has an array of variable length, and takes each lane its own way.
#include <gpu.h>
#include <stdio.h>

enum { THREADS = 96, STATES = 512 };

#define STATE(n)                                                      \
    case n:                                                           \
        value = value * (2 * (n) + 3) + history[value % length]++;    \
        if (value % 1024 == (n)) return value ^ steps;                \
        if (value & 8) history[(n) % 4] ^= (n);                       \
        if ((n) % 64 == 5) {                                          \
            for (uint32_t i = 0; i < value % 4; i++) history[i] *= 3; \
            if (depth) value += run(value, depth - 1);                \
        }                                                             \
        break;
#define STATES_4(n) STATE(4 * (n)) STATE(4 * (n) + 1) STATE(4 * (n) + 2) STATE(4 * (n) + 3)
#define STATES_16(n) STATES_4(4 * (n)) STATES_4(4 * (n) + 1) STATES_4(4 * (n) + 2) STATES_4(4 * (n) + 3)
#define STATES_64(n) STATES_16(4 * (n)) STATES_16(4 * (n) + 1) STATES_16(4 * (n) + 2) STATES_16(4 * (n) + 3)
#define STATES_256(n) STATES_64(4 * (n)) STATES_64(4 * (n) + 1) STATES_64(4 * (n) + 2) STATES_64(4 * (n) + 3)

static uint32_t run(uint32_t value, uint32_t depth) {
    uint32_t length = 4 + value % 3;
    volatile uint32_t history[length];
    for (uint32_t i = 0; i < length; i++) history[i] = i;
    for (uint32_t steps = 0; steps < 50; steps++) {
        switch ((value ^ value >> 13) % STATES) {
            STATES_256(0)
            STATES_256(1)
        default: break;
        }
    }
    return value;
}

GPU_KERNEL void run_each(void) {
    GPU_SHARED uint32_t results[THREADS];
    uint32_t own = gpu_thread_idx(GPU_X), sum = 0;
    results[own] = run(own * 2654435761u, 2);
    gpu_sync_threads();
    if (own) return;
    for (uint32_t i = 0; i < THREADS; i++) sum = sum * 31 + results[i];
    printf("%u\n", sum);
}
