// So many real calls that Vulkan keeps in frames what outlives them: values of each width, loops with and without
// calls, recursion, and many calls through pointers to many functions.
#include <gpu.h>
#include <stdio.h>

typedef struct {
    uint64_t wide;
    float real;
    uint8_t byte;
    bool flag;
} state;
typedef state step(state, uint32_t depth);

static step *choose(uint64_t key);

static __attribute__((noinline)) uint32_t mix(uint32_t a, uint64_t b) {
    return a * 2654435761u + (uint32_t)(b >> 29) + (uint32_t)b;
}

#define DEFINE(n)                                                                                                 \
    static state step##n(state given, uint32_t depth) {                                                           \
        uint32_t a = mix(n, given.wide), b = a ^ given.byte, row[4] = {a, b, n, 1};                               \
        bool is_odd = mix(a, depth) % 2;                                                                          \
        for (uint32_t i = 0; i < a % 3; i++) {                                                                    \
            uint32_t old = a;                                                                                     \
            a = b;                                                                                                \
            b = i == (n) % 2 ? mix(old, given.wide) : old;                                                        \
        }                                                                                                         \
        state inner = depth ? choose(mix(a, b))(given, depth - 1) : given;                                        \
        for (uint32_t i = 0; i < b % 5; i++) row[(a + i) % 4] += i * given.byte;                                  \
        return (state){inner.wide * 31 + given.wide + mix(row[b % 4], inner.wide),                                \
                       inner.real + given.real + (float)(mix(b, a) % 16), (uint8_t)(inner.byte + given.byte + a), \
                       inner.flag != is_odd};                                                                     \
    }
#define NAME(n) step##n,
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
EACH(DEFINE)

static step *choose(uint64_t key) {
    static step *const steps[] = {EACH(NAME)};
    return steps[key / 256 % 16];
}

static state results[40];

GPU_KERNEL void walk(void) {
    uint32_t thread = gpu_thread_idx(GPU_X);
    results[thread] = choose(256 * (uint64_t)thread)((state){thread, 0.5f, (uint8_t)(7 * thread), false}, thread % 7);
    gpu_sync_threads();
    for (uint32_t i = 0; thread == 0 && i < 40; i += 3)
        printf("%llx %g %d %d\n", (unsigned long long)results[i].wide, results[i].real, results[i].byte,
               results[i].flag);
}
