// Runs a matrix product on random operands, and compares it with sums in double.
#pragma once

#include "fixture.h"

/// Sizes and layouts. Strides are the least that will do, rounded up to a multiple of `unit`, plus `gap`.
struct product_case {
    gpu_type input, output;
    size_t m, n, k, batches;
    uint64_t flags;
    double alpha, beta;
    size_t unit, gap, offset;
    bool side_by_side;   ///< The matrices of C's batch lie within one stride.
    gpu_module *marking; ///< The module of own_gemms.c, for a product that has its epilogue.
    gpu_stream *record;  ///< The algorithms' stream, for a product that is to run as a graph.
};

/// Makes a Vulkan context that has opened no kernel take `fmaf` from software, as on Adreno.
void pretend_fma_is_unfused(gpu_context *context);

/// Also fails the test if an element between C's rows changes, or one between A's or B's is used.
void check_product(struct fixture *fixture, struct product_case given);
