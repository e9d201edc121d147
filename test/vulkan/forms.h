// What the test of the routines' forms and its kernels agree on.
#pragma once

#include <stdint.h>

enum { THREADS = 64, COPIES = 6 };

/// The operands are two pairs. The results are scalars, but for the last four.
struct halves {
    uint16_t x[2], y[2];
    float wide, widened;
    uint16_t narrowed, sum, difference, product;
    uint16_t sums[2], differences[2], products[2], fused[2];
};

struct dots {
    _Alignas(4) int8_t x[4];
    _Alignas(4) uint8_t y[4];
    int32_t of_signed, of_unsigned, mixed;
};

/// Each field moves in one piece.
struct units {
    _Alignas(16) uint32_t row[4];
    uint64_t pair;
    int16_t half;
    int8_t byte;
};

struct divisions {
    uint32_t dividend, divisor, quotient, remainder;
    int32_t signed_quotient, signed_remainder;
};

/// Two dozen loops, each of which leaves values of several types, by one of two exits.
static inline uint64_t search_many_times(uint64_t state) {
    enum { SEARCHES = 24 };
    uint64_t sum = 0;
    _Pragma("GCC unroll 24") for (uint32_t search = 0; search < SEARCHES; search++) {
        uint32_t steps = 0;
        float weight = 1;
        while (++steps < 5 + search) {
            state = state * 6364136223846793005u + search;
            weight += (float)(state >> 60);
            if (state >> 61 == search % 8) {
                sum ^= state;
                break;
            }
        }
        sum = sum * 31 + steps + (uint32_t)weight + (state >> 32);
    }
    return sum;
}
