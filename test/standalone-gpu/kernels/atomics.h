#pragma once

#include <gpu/types.h>

/// One cell for each operation, for integers of the types S and U and for reals of the type R.
#define CELLS(S, U, R)                               \
    {                                                \
        U added, subtracted, unsigned_most, swapped; \
        U anded, ored, xored, multiplied;            \
        S least, most;                               \
        R real_sum, real_least, real_most;           \
    }

struct narrow_cells CELLS(int32_t, uint32_t, float);
struct wide_cells CELLS(int64_t, uint64_t, double);

/// Whole numbers, so that their sum is exact in any order.
static inline int32_t real_operand(uint64_t operand) { return (int8_t)operand; }

/// A mask that leaves some bits for `and` to keep, and some for `or` to leave clear.
#define CHANGING_BITS 0x5a5a5a5a5a5a5a5a
