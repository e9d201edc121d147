// The helpers and memory of the programs that cooperative.py writes.
#pragma once

#include "program.h"

#include <gpu/collective.h>
#include <stdlib.h>

enum { DEEPEST = 3, FUEL = 4 };

static inline uint64_t widen(uint32_t word) { return (word | 1) * 0x9e3779b97f4a7c15; }
static inline uint32_t narrow(uint64_t value) { return (uint32_t)value + 3 * (uint32_t)(value >> 32); }

/// No whole number of words.
struct odd {
    uint16_t parts[3];
};
static inline struct odd to_odd(uint32_t word) { return (struct odd){{word, word >> 16, word >> 5}}; }
static inline uint32_t from_odd(struct odd odd) { return odd.parts[0] + 7 * odd.parts[1] + 31 * odd.parts[2]; }

/// A value's low and high words are the m and c of the map mx + c. Composing maps is associative, and not commutative.
static inline uint64_t compose(uint64_t first, uint64_t second) {
    uint32_t factor = (uint32_t)second;
    return (uint64_t)((uint32_t)(first >> 32) * factor + (uint32_t)(second >> 32)) << 32 | (uint32_t)first * factor;
}
#define IDENTITY ((uint64_t)1)

/// Some thread of the caller's warp that is below `members`.
static inline uint32_t thread_in_warp(uint32_t choice, uint32_t members) {
    uint32_t first = THREAD - gpu_lane_id();
    return first + choice % (members - first < gpu_warp_size() ? members - first : gpu_warp_size());
}

#define DEFINE_MEMORY(prefix, T, grid, members)                       \
    enum { prefix##_finishers = (grid) * (members) };                 \
    GPU_SHARED T prefix##_tile[members], prefix##_warp_tile[members]; \
    GPU_SHARED uint32_t prefix##_counter;                             \
    static T prefix##_rows[grid][members];                            \
    static struct tally prefix##_tally

#define START_KERNEL(prefix, first_value)                                           \
    int depth = 2;                                                                  \
    uint64_t hash = 0;                                                              \
    u += gpu_block_idx(GPU_X) * 0x6d2b79f5;                                         \
    uint32_t w = u ^ gpu_warp_id() * 0x2c1b3c6d, a = narrow(widen(u + 2 * THREAD)); \
    prefix##_tile[THREAD] = prefix##_warp_tile[THREAD] = first_value;               \
    prefix##_rows[gpu_block_idx(GPU_X)][THREAD] = first_value;                      \
    if (THREAD == 0) prefix##_counter = 0

/// Fuel and counters are apart for each uniformity, so that using one kind leaves the others uniform.
#define DECLARE_VARIABLES                                        \
    uint32_t b = a >> 3;                                         \
    int thread_fuel = FUEL, warp_fuel = FUEL, block_fuel = FUEL; \
    int thread_turns[DEEPEST] = {0}, warp_turns[DEEPEST] = {0}, block_turns[DEEPEST] = {0}

/// The four hashes are of the values that were noted, of `u`, of `w`, and of `a` and `b`.
#define FINISH(prefix)                               \
    do {                                             \
        add_hash(&prefix##_tally, 0, hash);          \
        add_hash(&prefix##_tally, 1, u);             \
        add_hash(&prefix##_tally, 2, w);             \
        add_hash(&prefix##_tally, 3, mix(a, b));     \
        finish(&prefix##_tally, prefix##_finishers); \
    } while (0)

#ifndef __CGPU__
#define exit(status) end_thread()
#endif
