#pragma once

#include <stdint.h>

/// One cell for each operation. `returned` sums what exchange gave back, and `squares` grows through compare-and-swap.
#define CELLS_OF(T)                                                             \
    struct {                                                                    \
        T add, sub, min, max, exchanged, returned, squares, anded, ored, xored; \
    }

typedef CELLS_OF(int32_t) cells_i32;
typedef CELLS_OF(uint32_t) cells_u32;
typedef CELLS_OF(int64_t) cells_i64;
typedef CELLS_OF(uint64_t) cells_u64;
typedef CELLS_OF(float) cells_f32;
typedef CELLS_OF(double) cells_f64;

enum space { GLOBAL, SHARED };
enum ordering { BY_ORDERINGS, BY_FENCES, BY_STDATOMIC, ORDERING_COUNT };
