#pragma once

#include <gpu/types.h>

enum { SORTED_COUNT = 13, CLAMP_LIMIT = 1000 };

struct scalar_case {
    uint64_t bits;
    float real, divisor;
    int32_t integer;
};

struct scalar_result {
    uint64_t wide_remainder, random;
    float root, quotient, magnitude, clamped;
    int32_t absolute;
    uint8_t ones[2], leading_zeros[2], trailing_zeros[2]; ///< Of the low 32 bits, and of all 64.
};

struct sort_case {
    char text[SORTED_COUNT * 14];
    int32_t sorted[SORTED_COUNT];
};
