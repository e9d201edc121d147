// What the random programs of generate.py have in common. They build for the host too, where threads take turns.
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 19, CELLS = 2, BYTES = 23 };

#ifdef __CGPU__
#include <gpu.h>
#define THREAD gpu_thread_idx(GPU_X)
// Neither changes a result, wherever it stands, but each changes how the kernel is built.
#define BARRIER() gpu_sync_threads()
#define OWN_VALUE(value) gpu_shfl_xor(value, 0)
#else
static uint32_t current_thread;
#define THREAD current_thread
#define GPU_KERNEL static
#define GPU_SHARED static
#define BARRIER() (void)0
#define OWN_VALUE(value) (value)
#endif

typedef __int128 int128_t;
typedef unsigned __int128 uint128_t;

struct __attribute__((packed)) record {
    uint8_t kind;
    int32_t length;
    uint16_t port;
    uint64_t stamp;
};

struct cell {
    struct cell *next;
    int64_t large;
    uint32_t words[3];
    int16_t medium;
    int8_t small;
    uint32_t low : 5;
    int32_t middle : 13;
    uint32_t high : 11;
    union {
        uint32_t whole;
        uint16_t halves[2];
        uint8_t parts[4];
    };
    struct record record;
    uint8_t bytes[BYTES];
};

struct pair {
    uint64_t first;
    uint8_t second[3];
};

static struct cell global_cells[THREADS][CELLS];

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    return ((hash << 7 | hash >> 57) ^ value) * 0x2545f4914f6cdd1d;
}

/// The cells form one ring through all three memories.
static inline void start_cells(struct cell *first, struct cell *second, struct cell *third) {
    struct cell *starts[] = {first, second, third};
    uint32_t state = THREAD + 1;
    // The count is hidden, to keep this small beside the program.
    for (volatile uint32_t i = 0; i < 3 * CELLS; i++) {
        struct cell *cell = starts[i % 3] + i / 3;
        for (volatile size_t done = 0; done < sizeof *cell; done += sizeof state) {
            state = state * 1664525 + 1013904223;
            memcpy(__builtin_assume_aligned((char *)cell + done, sizeof state), &state, sizeof state);
        }
        cell->next = starts[(i + 1) % 3] + (i + 1) / 3 % CELLS;
    }
}

/// Covers what is after the pointer, and before the padding at the end.
static inline uint64_t hash_cells(uint64_t hash, const struct cell *first, const struct cell *second,
                                  const struct cell *third) {
    const struct cell *starts[] = {first, second, third};
    for (volatile uint32_t i = 0; i < 3 * CELLS; i++) {
        const struct cell *cell = starts[i % 3] + i / 3;
        hash = mix(hash, (uint64_t)cell->large + cell->words[0] + 3 * cell->words[1] + 5 * cell->words[2]);
        hash =
            mix(hash, (uint64_t)(cell->medium * 1000 + cell->small + cell->low + cell->middle * 32 + cell->high * 7));
        for (volatile size_t at = offsetof(struct cell, whole); at < offsetof(struct cell, bytes) + BYTES; at++)
            hash = mix(hash, ((const uint8_t *)cell)[at]);
    }
    return hash;
}

/// Takes `count` pairs of an int and a double.
static inline uint64_t sum_pairs(int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    uint64_t sum = 0;
    while (count--) {
        sum = mix(sum, (uint64_t)va_arg(arguments, int));
        sum += (uint64_t)(int64_t)va_arg(arguments, double);
    }
    va_end(arguments);
    return sum;
}
