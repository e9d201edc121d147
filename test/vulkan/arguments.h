// Parameters that, after a pointer, make argument blocks of 88 (the most that is pushed), 92, 128, 132 and 4,096 bytes.
#pragma once

#include <stdint.h>

#define ARGUMENT_SIZES(X) X(20) X(21) X(30) X(31) X(1022)
enum { MOST_WORDS = 1022 };

#define DEFINE_WORDS(words)   \
    struct words_##words {    \
        uint32_t word[words]; \
    };
ARGUMENT_SIZES(DEFINE_WORDS)
