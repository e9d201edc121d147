// What the benchmark's kernels and its host code share.
#pragma once

#include <stdint.h>

#ifdef __CUDACC__
#define HELPER static inline __device__
#else
#define HELPER static inline
#endif

enum {
    THREADS = 256,
    TILE = 16,        ///< The side of a square block.
    ROW_LENGTH = 512, ///< Of a softmax.
    MATH_STEPS = 64,  ///< The calls that each thread of a math kernel makes.
    SMALLEST_BLOCK = 16,
    LARGEST_BLOCK = 1024,
    CHAIN_LENGTH = 500, ///< The launches in a graph.
    TEMPORARY_BYTES = 16 << 20,
};
#define MATH_STRIDE 0.015625f
#define SOFTENING 0.01f

/// Element `index` of a random sequence, which host and device can each work out.
HELPER uint32_t random_bits(uint32_t seed, uint64_t index) {
    uint64_t bits = (index + ((uint64_t)seed << 40)) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (uint32_t)(bits >> 32);
}

/// From -1 up to 1.
HELPER float random_real(uint32_t seed, uint64_t index) {
    return (float)(random_bits(seed, index) >> 8) * 0x1p-23f - 1;
}

HELPER uint32_t random_size(uint32_t seed, uint32_t index, uint32_t least, uint32_t most) {
    return least + (uint32_t)((uint64_t)random_bits(seed, index) * (most - least + 1) >> 32);
}
