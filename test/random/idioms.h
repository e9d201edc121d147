// The frame and helpers of the programs that idioms.py writes.
#pragma once

#include "language.h"

enum { LANES = 32, IDIOMS = 100 };

/// Prints one line for each idiom, so the number of a line that differs names the idiom.
static inline void report(const uint64_t (*results)[LANES]) {
    gpu_sync_threads();
    if (THREAD) return;
    GPU_UNROLL_BY(1)
    for (uint32_t idiom = 0; idiom < IDIOMS; idiom++) {
        uint64_t hash = 0;
        GPU_UNROLL_BY(1)
        for (uint32_t lane = 0; lane < LANES; lane++)
            hash = (hash ^ hash >> 29) * 0x2545f4914f6cdd1d + results[idiom][lane];
        printf("%llx\n", (unsigned long long)hash);
    }
}
