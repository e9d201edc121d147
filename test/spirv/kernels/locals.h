// What the kernels of locals.c compute. The host's compiler reads this too, for the expected values.
#pragma once

#include <stdint.h>

enum { TABLE_WORDS = 1 << 16, TOUCHES = 24, TABLE_ALIGNMENT = 512 };

struct table {
    _Alignas(TABLE_ALIGNMENT) uint32_t words[TABLE_WORDS];
    uint8_t bytes[TOUCHES];
    uint16_t halves[TOUCHES];
    uint64_t longs[TOUCHES];
};

/// With the pointer beside it, this leaves the push constants no room for the private buffer's address.
struct wide_arguments {
    uint32_t words[20];
};

static inline uint32_t word_for(uint32_t seed, uint32_t touch) {
    return touch ? (seed + touch * 2731) % (TABLE_WORDS - 1) : TABLE_WORDS - 1;
}

static inline void fill_table(struct table *table, uint32_t seed) {
    for (uint32_t i = 0; i < TOUCHES; i++) {
        uint32_t at = (seed + i) % TOUCHES, value = (seed + 1) * 0x9e3779b9U + i;
        table->words[word_for(seed, i)] = value;
        table->bytes[at] = (uint8_t)(value >> 8);
        table->halves[at] = (uint16_t)(value >> 12);
        table->longs[at] = (uint64_t)value * value;
    }
}

static inline uint32_t sum_table(const struct table *table, uint32_t seed) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < TOUCHES; i++)
        sum = sum * 33 + table->words[word_for(seed, i)] + table->bytes[i] + table->halves[i] + table->longs[i];
    return (uint32_t)(sum ^ sum >> 32);
}

/// Each level has a fixed array and one of variable length, and reads its caller's.
static inline uint32_t descend(const volatile uint32_t *above, uint32_t depth) {
    volatile uint32_t fixed[16];
    volatile uint8_t *varying = __builtin_alloca(depth % 7 + 1);
    fixed[depth % 16] = *above * 5 + depth;
    varying[depth % 7] = (uint8_t)*above;
    uint32_t below = depth ? descend(&fixed[depth % 16], depth - 1) : 0;
    return (below * 3 ^ fixed[depth % 16]) + varying[depth % 7];
}
