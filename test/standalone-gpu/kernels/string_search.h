#pragma once

#include <gpu/types.h>

enum { LONGEST_PATTERN = 14 };

/// Looks for a pattern in the bytes from `start` up to `end`.
struct query {
    uint32_t start, end, pattern_length;
    char pattern[LONGEST_PATTERN];
};

struct matches {
    size_t first, last, count;
};
