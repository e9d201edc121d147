// What the programs of all generators have in common: how they hash their values, and print the result.
// For gcc, <gpu.h> is the one in reference/.
#pragma once

#include <gpu.h>
#include <stdio.h>

enum { PARTS = 4 };
#define THREAD gpu_thread_idx(GPU_X)

static inline uint64_t mix(uint64_t hash, uint64_t value) { return (hash << 7 | hash >> 57) + value; }

#ifdef TRACED_THREAD
static inline uint64_t trace(int line, uint64_t value) {
    if (gpu_global_id(GPU_X) == TRACED_THREAD) printf("line %d: %llx\n", line, (unsigned long long)value);
    return value;
}
#define NOTE(value) (hash = mix(hash, trace(__LINE__, (uint64_t)(value))))
#else
#define NOTE(value) (hash = mix(hash, (uint64_t)(value)))
#endif

/// The sums of all threads' hashes, for each part of a program.
struct tally {
    uint32_t sums[PARTS], finished;
};

static inline void add_hash(struct tally *tally, uint32_t part, uint64_t hash) {
    uint64_t spread = (hash ^ hash >> 32) * (0x2545f4914f6cdd1d + 2 * gpu_global_id(GPU_X));
    __atomic_fetch_add(&tally->sums[part], (uint32_t)(spread >> 32), __ATOMIC_RELAXED);
}

static inline uint32_t take(uint32_t *counter) { return __atomic_exchange_n(counter, 0, __ATOMIC_RELAXED); }

/// The last of `threads` to come prints the sums and clears the tally, so a program needs no barrier or second launch.
static inline void finish(struct tally *tally, uint32_t threads) {
    if (__atomic_add_fetch(&tally->finished, 1, __ATOMIC_ACQ_REL) != threads) return;
    uint32_t *sums = tally->sums;
    printf("%08x %08x %08x %08x\n", take(&sums[0]), take(&sums[1]), take(&sums[2]), take(&sums[3]));
    take(&tally->finished);
}
