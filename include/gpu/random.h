// Counter-based random numbers: Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy
// as 1, 2, 3" (SC 2011). They are not for secrets.
//
//     gpu_random random = gpu_random_stream(seed, gpu_global_id(GPU_X));
//     float x = gpu_random_float(&random);
//
// A seed and a stream number give the same values on every backend. Host code can include this header to get them too.
#pragma once

#include <gpu/types.h>

/// Replaces the four words of a counter with their random image under `key`, whose low half is Philox's first word.
static inline void gpu_philox(uint32_t words[4], uint64_t key) {
    const uint64_t multiplier_0 = 0xd2511f53u, multiplier_1 = 0xcd9e8d57u;
    const uint32_t golden_ratio = 0x9e3779b9u, root_of_three = 0xbb67ae85u, rounds = 10;
    for (uint32_t round = 0; round < rounds; round++) {
        uint64_t product_0 = multiplier_0 * words[0], product_1 = multiplier_1 * words[2];
        words[0] = (uint32_t)(product_1 >> 32) ^ words[1] ^ ((uint32_t)key + round * golden_ratio);
        words[1] = (uint32_t)product_1;
        words[2] = (uint32_t)(product_0 >> 32) ^ words[3] ^ ((uint32_t)(key >> 32) + round * root_of_three);
        words[3] = (uint32_t)product_0;
    }
}

/// A place in a stream of 32-bit words. Its fields are private.
typedef struct gpu_random {
    uint64_t seed, stream, position;
    uint32_t words[4];
    bool has_words;
} gpu_random;

/// The start of one of a seed's 2^64 independent streams. Its word n is word n % 4 of gpu_philox, with the seed as the
/// key and a counter of n / 4 and then `stream`, each with its low half first.
static inline gpu_random gpu_random_stream(uint64_t seed, uint64_t stream) {
    gpu_random random = {seed, stream, 0, {0, 0, 0, 0}, false};
    return random;
}

/// Steps over `count` words, in constant time.
static inline void gpu_random_skip(gpu_random *random, uint64_t count) {
    random->position += count;
    random->has_words = false;
}

/// The next word.
static inline uint32_t gpu_random_uint32(gpu_random *random) {
    uint32_t *words = random->words, index = (uint32_t)random->position % 4;
    if (index == 0 || !random->has_words) {
        words[0] = (uint32_t)(random->position / 4);
        words[1] = (uint32_t)(random->position / 4 >> 32);
        words[2] = (uint32_t)random->stream;
        words[3] = (uint32_t)(random->stream >> 32);
        gpu_philox(words, random->seed);
        random->has_words = true;
    }
    random->position++;
    // Constant indexes keep the words in registers.
    uint32_t first = words[0], second = words[1], third = words[2], fourth = words[3];
    return index == 0 ? first : index == 1 ? second : index == 2 ? third : fourth;
}

/// The next two words, the first as the low half.
static inline uint64_t gpu_random_uint64(gpu_random *random) {
    uint64_t low = gpu_random_uint32(random);
    return low | (uint64_t)gpu_random_uint32(random) << 32;
}

/// Uniform from 0 up to, but not including, 1: the top 24 bits of one word, or the top 53 bits of two.
static inline float gpu_random_float(gpu_random *random) { return (float)(gpu_random_uint32(random) >> 8) / (1 << 24); }
static inline double gpu_random_double(gpu_random *random) {
    return (double)(gpu_random_uint64(random) >> 11) / (double)(1ull << 53);
}

/// Uniform from 0 to `bound - 1` with no bias, by Lemire's method, or 0 for a bound of 0. It may take several words.
static inline uint32_t gpu_random_below(gpu_random *random, uint32_t bound) {
    for (;;) {
        uint64_t scaled = (uint64_t)gpu_random_uint32(random) * bound;
        if ((uint32_t)scaled >= bound || (uint32_t)scaled >= (0 - bound) % bound) return (uint32_t)(scaled >> 32);
    }
}
