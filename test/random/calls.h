// The state and helpers of the programs that calls.py writes.
#pragma once

#include "language.h"

#include <setjmp.h>

enum { BLOCKS = 2, WINDOW = 24, LARGE_WORDS = 3200 };

/// What a thread's functions share. A longjmp loses the hashes in their locals, but not this one.
struct state {
    uint64_t hash;
    int calls_left;
    jmp_buf *handler;
    void (*callback)(void); ///< Of the program's first signature.
};

/// A window is at least WINDOW bytes, in any memory, that only one thread uses.
static inline void fill_window(void *window, size_t size, uint32_t noise) {
    GPU_UNROLL_BY(1)
    for (size_t i = 0; i < size; i++) ((uint8_t *)window)[i] = (uint8_t)((noise = noise * 1664525 + 1013904223) >> 24);
}

static inline uint64_t note_window(uint64_t hash, const void *window, size_t size) {
    GPU_UNROLL_BY(1)
    for (size_t i = 0; i < size; i++) NOTE(((const uint8_t *)window)[i]);
    return hash;
}

/// Takes more than a Vulkan driver's private memory, and touches it at both ends and between.
#define USE_LARGE_ARRAY(seed, use)                                                          \
    do {                                                                                    \
        uint32_t large[LARGE_WORDS], *middle = large + WINDOW + (seed) % (LARGE_WORDS / 2); \
        uint8_t *far = (uint8_t *)(large + LARGE_WORDS) - WINDOW;                           \
        fill_window(large, WINDOW, 1);                                                      \
        fill_window(middle, WINDOW, seed);                                                  \
        fill_window(far, WINDOW, 3);                                                        \
        use;                                                                                \
        hash = note_window(note_window(hash, large, WINDOW), middle, WINDOW);               \
        hash = note_window(hash, far, WINDOW);                                              \
    } while (0)

/// As code for x86 writes it: the compiler may take the address to be aligned for T, unless it has -munaligned-access.
#define AT_ANY_ADDRESS(T, address)                   \
    (*({                                             \
        typedef T __attribute__((may_alias)) punned; \
        (punned *)(address);                         \
    }))

struct __attribute__((may_alias)) pair {
    uint32_t first;
    uint16_t second, third;
};
