// A struct that is passed by value may be read through a volatile pointer, or atomically.
#include <gpu.h>
#include <stdio.h>

struct pair {
    uint32_t first, second;
};

__attribute__((noinline)) static uint32_t read_volatile(struct pair pair) { return *(volatile uint32_t *)&pair.second; }
__attribute__((noinline)) static uint32_t read_atomic(struct pair pair) {
    return __atomic_load_n(&pair.first, __ATOMIC_ACQUIRE);
}

GPU_KERNEL void read_parameters(struct pair pair, struct pair other) {
    printf("%u %u %u\n", read_volatile(pair), read_atomic(pair), *(volatile uint32_t *)&other.first);
}

GPU_KERNEL void read_own_atomically(struct pair pair) {
    printf("%u\n", __atomic_load_n(&pair.second, __ATOMIC_RELAXED));
}
