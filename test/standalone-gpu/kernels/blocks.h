// What the two allocator groups share: a request, and a pattern that shows whether a block was disturbed.
#pragma once

#include <gpu/types.h>

struct block {
    uint64_t address; ///< Zero when the request was refused.
    uint32_t size, alignment;
    uint32_t damage; ///< How many bytes were found wrong.
};

/// A large block's pattern has gaps, to save time.
static inline uint32_t pattern_step(uint32_t size) { return size / 64 + 1; }

static inline void write_pattern(uint8_t *bytes, uint32_t size, uint32_t owner) {
    for (uint32_t i = 0; i < size; i += pattern_step(size)) bytes[i] = (uint8_t)(owner * 7 + i);
}

static inline uint32_t count_damage(const uint8_t *bytes, uint32_t size, uint32_t owner) {
    uint32_t damage = 0;
    for (uint32_t i = 0; i < size; i += pattern_step(size)) damage += bytes[i] != (uint8_t)(owner * 7 + i);
    return damage;
}
