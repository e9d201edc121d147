// The kernel that fills the workloads' buffers. Nothing in it rounds differently on another backend.
#include "../workloads/workload.h"

#include <gpu/half.h>

HELPER uint32_t random_below(uint32_t seed, uint32_t index, uint32_t limit) {
    return (uint32_t)((uint64_t)random_bits(seed, index) * limit >> 32);
}

HELPER uint32_t random_character(uint32_t seed, uint32_t index) {
    uint32_t choice = random_below(seed, index, 41);
    return choice < 26 ? 'a' + choice : choice < 36 ? '0' + choice - 26 : ' ';
}

HELPER uint32_t random_word(enum contents contents, uint32_t seed, uint32_t i, uint32_t threads) {
    float low = random_real(seed, 2 * i), high = random_real(seed, 2 * i + 1);
    switch (contents) {
    case HALVES: return gpu_half_from_float(low).bits | (uint32_t)gpu_half_from_float(high).bits << 16;
    case BFLOATS: return gpu_bfloat16_from_float(low).bits | (uint32_t)gpu_bfloat16_from_float(high).bits << 16;
    case TEXT:
        return random_character(seed, 4 * i) | random_character(seed, 4 * i + 1) << 8 |
               random_character(seed, 4 * i + 2) << 16 | random_character(seed, 4 * i + 3) << 24;
    case RISING: return RISE * i + random_below(seed, i, RISE);
    case INDEXES: return random_below(seed, i, threads);
    case PARENTS: return random_below(seed, i, i);
    default: return random_bits(seed, i);
    }
}

/// A thread for each of `words` words.
GPU_KERNEL void fill_input(void *buffer, uint32_t words, uint32_t contents, uint32_t seed, uint32_t threads) {
    uint32_t i = thread_x();
    if (i >= words) return;
    if (contents == FLOATS)
        ((float *)buffer)[i] = random_real(seed, i);
    else if (contents != DOUBLES)
        ((uint32_t *)buffer)[i] = random_word(contents, seed, i, threads);
    else if (i % 2 == 0)
        ((double *)buffer)[i / 2] = random_real(seed, i) + (double)random_bits(seed, i + 1) * 0x1p-55;
}
