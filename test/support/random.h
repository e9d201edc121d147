// Seeded test inputs (SplitMix64), the same on every machine.
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/// An integer from 0 to `bound - 1`.
static inline uint64_t random_below(uint64_t *state, uint64_t bound) { return random_next(state) % bound; }

/// A number from `low` up to, but not including, `high`.
static inline double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(random_next(state) >> 11) * 0x1p-53;
}
