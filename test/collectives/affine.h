// An operator that is associative but not commutative, so that a wrong order shows: composing maps x -> scale x +
// shift.
#pragma once

#include <stdint.h>

/// Its size is not a whole number of words.
struct affine {
    uint16_t scale, shift, steps;
};
#define AFFINE_IDENTITY ((struct affine){1, 0, 0})

static inline struct affine compose(struct affine first, struct affine then) {
    return (struct affine){(uint16_t)((uint32_t)first.scale * then.scale),
                           (uint16_t)((uint32_t)first.shift * then.scale + then.shift),
                           (uint16_t)(first.steps + then.steps)};
}

/// Odd scales never multiply to zero, which would hide every earlier element.
static inline struct affine affine_of(uint64_t bits) {
    return (struct affine){(uint16_t)(bits | 1), (uint16_t)(bits >> 16), 1};
}

/// What one thread gets from the collectives.
struct results {
    struct affine reduced, inclusive, exclusive, total;
    int32_t sum, min, max;
    uint32_t unsigned_min, unsigned_max;
    int64_t sum_inclusive, sum_exclusive;
    float real_max;
};

/// Every third is a NaN, but not that of `bits` zero.
static inline float real_of(uint64_t bits) { return bits % 3 == 1 ? __builtin_nanf("") : (float)(int16_t)bits; }
