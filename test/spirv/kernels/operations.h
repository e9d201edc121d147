// What the kernels of operations.c and their test agree on.
#pragma once

#include <stdint.h>

enum { MAX_RESULTS = 200, THREADS = 64 };

/// One thread's inputs and results.
struct trial {
    uint64_t a[2], b[2];
    uint64_t count, results[MAX_RESULTS];
};
