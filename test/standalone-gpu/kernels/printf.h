#pragma once

#include <gpu/types.h>

enum { WORD_SIZE = 12, LINES_PER_THREAD = 3 };

struct values {
    uint64_t bits;
    float real;
    char word[WORD_SIZE];
};

// Each line starts with its thread's number.
#define INTEGER_LINE(thread, given)                                                                        \
    "%u %d %hhd %#o %08X %lld %zu %*d|%c%%\n", thread, (int)(given)->bits, (signed char)(given)->bits,     \
        (unsigned)(given)->bits, (unsigned)(given)->bits, (long long)(given)->bits, (size_t)(given)->bits, \
        (int)(thread) % 19 - 9, 42, 'a' + (int)(thread) % 26
#define REAL_LINE(thread, given) \
    "%u %f %+.2e %g %a\n", thread, (given)->real, (given)->real, (given)->real, (given)->real
#define STRING_ARGUMENTS(thread, given) thread, (given)->word, (thread) % 2 ? "odd" : "even", (given)->word
