// The product of a tile of floats, which has no use for matrix cores. It is not part of the API.
//
// The speed comes from three things. A thread reuses each value that it reads from shared memory many times, from
// registers. It reads the next values while it multiplies the last. And the next slices of A and B travel from global
// memory meanwhile, into the other half of shared memory.
//
// A is stored m by k and B k by n. Their rows start and end at multiples of 16 bytes.
#pragma once

#include <gpu/internal/gemm/common.h>

/// Only Vulkan has this. It tells whether fmaf is a routine there, and the driver drops the other path.
bool __cgpu_has_slow_fmaf(void);

#define FLOATS_(name) __cgpu_floats_##name

enum {
    FLOATS_(tile_m) = __CGPU_GEMM_FLOATS_M,
    FLOATS_(tile_n) = __CGPU_GEMM_FLOATS_N,
    FLOATS_(tile_k) = __CGPU_GEMM_FLOATS_K,
    // A thread keeps this much of the tile in registers, as squares of 4 by 4.
    FLOATS_(thread_m) = 16,
    FLOATS_(thread_n) = 8,
    // Each 32 threads form a patch of 4 by 8 such squares, so they read few distinct vectors at a time. That is a
    // matter of speed only: any warp width will do.
    FLOATS_(patch_m) = 4,
    FLOATS_(patch_n) = 8,
    // The vectors of a slice that each thread fetches, and the rows between one and the next.
    FLOATS_(a_fetches) = FLOATS_(tile_m) *FLOATS_(tile_k) / 4 / __CGPU_GEMM_FLOATS_THREADS,
    FLOATS_(b_fetches) = FLOATS_(tile_n) *FLOATS_(tile_k) / 4 / __CGPU_GEMM_FLOATS_THREADS,
    FLOATS_(a_step) = FLOATS_(tile_m) / FLOATS_(a_fetches),
    FLOATS_(b_step) = FLOATS_(tile_k) / FLOATS_(b_fetches),
    // The sums pass through shared memory in bands of rows, in each of which a thread has one row of squares.
    FLOATS_(bands) = FLOATS_(thread_m) / 4,
    FLOATS_(band_m) = FLOATS_(tile_m) / FLOATS_(bands),
};

/// A's slice is kept transposed.
struct FLOATS_(slices) {
    float a[FLOATS_(tile_k)][FLOATS_(tile_m)];
    float b[FLOATS_(tile_k)][FLOATS_(tile_n)];
};

union FLOATS_(shared) {
    _Alignas(16) struct FLOATS_(slices) stages[2];
    float staged[FLOATS_(band_m)][FLOATS_(tile_n)];
    uint32_t is_last;
};

typedef float FLOATS_(sums)[FLOATS_(thread_m)][FLOATS_(thread_n)];

struct FLOATS_(place) {
    uint32_t row, column;
};

/// One thread's part in fetching slices. Past an edge of C it fetches the edge again, for sums that are never stored.
struct FLOATS_(fetcher) {
    const float *a[FLOATS_(a_fetches)], *b[FLOATS_(b_fetches)];
    size_t b_advance;
    gpu_float4 a_values[FLOATS_(a_fetches)], b_values[FLOATS_(b_fetches)];
};

/// The values that one step along K multiplies.
struct FLOATS_(operands) {
    gpu_float4 a[FLOATS_(thread_m) / 4], b[FLOATS_(thread_n) / 4];
};

/// In every other group of four steps along K, neighbouring runs of A's rows swap places. That spreads the transposing
/// stores over the banks, as padding would.
GEMM_HELPER_ uint32_t FLOATS_(swizzle)(uint32_t row, uint32_t step) {
    return row ^ step / 4 % 2 * FLOATS_(patch_m) * 4;
}

/// Where this thread's first vector lies in a slice `width` wide.
GEMM_HELPER_ struct FLOATS_(place) FLOATS_(fetched_place)(uint32_t width) {
    uint32_t element = gpu_thread_idx(GPU_X) * 4;
    return (struct FLOATS_(place)){element / width, element % width};
}

/// Where this thread's first square lies in the tile.
GEMM_HELPER_ struct FLOATS_(place) FLOATS_(own_place)(void) {
    enum { high = FLOATS_(patch_m), wide = FLOATS_(patch_n), patches = FLOATS_(tile_n) / (wide * FLOATS_(thread_n))};
    uint32_t patch = gpu_thread_idx(GPU_X) / (high * wide), member = gpu_thread_idx(GPU_X) % (high * wide);
    uint32_t down = member / (2 * wide) * 2 + member % 2, across = member / 2 % wide;
    return (struct FLOATS_(place)){(patch / patches * high + down) * 4,
                                   patch % patches * wide * FLOATS_(thread_n) + across * 4};
}

/// Makes a fetcher, which holds the first slices. Those start with `padding` steps of zeros, so that all others are
/// whole.
GEMM_HELPER_ struct FLOATS_(fetcher)
    FLOATS_(fetch_first)(const float *a, const float *b, const struct __cgpu_gemm_problem *problem,
                         struct __cgpu_gemm_region tile, uint32_t first, uint32_t padding) {
    struct FLOATS_(place) in_a = FLOATS_(fetched_place)(FLOATS_(tile_k)),
                          in_b = FLOATS_(fetched_place)(FLOATS_(tile_n));
    struct FLOATS_(fetcher) fetcher = {.b_advance = (size_t)FLOATS_(tile_k) *problem->b_stride};
    for (uint32_t i = 0; i < FLOATS_(a_fetches); i++) {
        size_t row = __cgpu_gemm_min(tile.row + in_a.row + i * FLOATS_(a_step), problem->m - 1);
        const float *line = a + row * problem->a_stride + first;
        if (in_a.column >= padding) fetcher.a_values[i] = gpu_load_float4(line + (in_a.column - padding));
        fetcher.a[i] = line + (FLOATS_(tile_k) + in_a.column - padding);
    }
    const float *line =
        b + (size_t)first * problem->b_stride + __cgpu_gemm_min(tile.column + in_b.column, problem->n - 1) / 4 * 4;
    for (uint32_t i = 0; i < FLOATS_(b_fetches); i++) {
        size_t row = in_b.row + i * FLOATS_(b_step);
        if (row >= padding) fetcher.b_values[i] = gpu_load_float4(line + (row - padding) * problem->b_stride);
        fetcher.b[i] = line + (FLOATS_(tile_k) + row - padding) * problem->b_stride;
    }
    return fetcher;
}

/// Elsewhere such a copy would wait for its load at once, so the values wait in registers instead.
GEMM_HELPER_ bool FLOATS_(copies_async)(void) {
    return gpu_target_backend() == GPU_BACKEND_CUDA && gpu_target_architecture() >= 80;
}

/// Starts the next slices on their way to `stage`.
GEMM_HELPER_ void FLOATS_(begin_fetch)(struct FLOATS_(fetcher) *fetcher, struct FLOATS_(slices) *stage) {
    struct FLOATS_(place) in_b = FLOATS_(fetched_place)(FLOATS_(tile_n));
    for (uint32_t i = 0; i < FLOATS_(a_fetches); i++) {
        fetcher->a_values[i] = gpu_load_float4(fetcher->a[i]);
        fetcher->a[i] += FLOATS_(tile_k);
    }
    for (uint32_t i = 0; i < FLOATS_(b_fetches); i++) {
        if (FLOATS_(copies_async)())
            gpu_copy_async(&stage->b[in_b.row + i * FLOATS_(b_step)][in_b.column], fetcher->b[i]);
        else
            fetcher->b_values[i] = gpu_load_float4(fetcher->b[i]);
        fetcher->b[i] += fetcher->b_advance;
    }
    if (FLOATS_(copies_async)()) gpu_copy_commit();
}

GEMM_HELPER_ void FLOATS_(end_fetch)(const struct FLOATS_(fetcher) *fetcher, struct FLOATS_(slices) *stage,
                                     bool holds_b) {
    struct FLOATS_(place) in_a = FLOATS_(fetched_place)(FLOATS_(tile_k)),
                          in_b = FLOATS_(fetched_place)(FLOATS_(tile_n));
    for (uint32_t i = 0; i < FLOATS_(a_fetches) * 4; i++)
        stage->a[in_a.column + i % 4][FLOATS_(swizzle)(in_a.row, in_a.column) + i / 4 * FLOATS_(a_step)] =
            fetcher->a_values[i / 4][i % 4];
    for (uint32_t i = 0; i < FLOATS_(b_fetches) &&holds_b; i++)
        gpu_store_float4(&stage->b[in_b.row + i * FLOATS_(b_step)][in_b.column], fetcher->b_values[i]);
    if (!holds_b) gpu_copy_wait(0);
    gpu_sync_threads();
}

/// Reading B first is the order for which ptxas finds registers with the fewest bank conflicts.
GEMM_HELPER_ struct FLOATS_(operands) FLOATS_(read_operands)(const struct FLOATS_(slices) *stage, uint32_t step) {
    struct FLOATS_(place) own = FLOATS_(own_place)();
    struct FLOATS_(operands) read;
    for (uint32_t i = 0; i < FLOATS_(thread_n) / 4; i++)
        read.b[i] = gpu_load_float4(&stage->b[step][own.column] + i * FLOATS_(patch_n) * 4);
    for (uint32_t i = 0; i < FLOATS_(thread_m) / 4; i++)
        read.a[i] = gpu_load_float4(&stage->a[step][FLOATS_(swizzle)(own.row, step)] + i * FLOATS_(band_m));
    return read;
}

/// Changes no product. It keeps LLVM from merging the reads before the loop and at its end into one at its head, where
/// nothing would hide their wait.
GEMM_HELPER_ void FLOATS_(pin)(struct FLOATS_(operands) *operands) {
    for (uint32_t i = 0; i < FLOATS_(thread_m) / 4; i++) operands->a[i] += 0.0f;
    for (uint32_t i = 0; i < FLOATS_(thread_n) / 4; i++) operands->b[i] += 0.0f;
}

GEMM_HELPER_ void FLOATS_(accumulate)(FLOATS_(sums) sums, const struct FLOATS_(operands) *operands) {
    GPU_UNROLL
    for (uint32_t i = 0; i < FLOATS_(thread_m); i++) {
        GPU_UNROLL
        for (uint32_t turn = 0; turn < FLOATS_(thread_n); turn++) {
            // Going back and forth lets each multiplication share an operand with the one before.
            uint32_t j = i % 2 ? FLOATS_(thread_n) - 1 - turn : turn;
            sums[i][j] = __builtin_fmaf(operands->a[i / 4][i % 4], operands->b[j / 4][j % 4], sums[i][j]);
        }
    }
}

/// Where each fma is dozens of instructions, waits do not matter, and a driver needs long to compile a slice's worth.
GEMM_HELPER_ void FLOATS_(multiply_by_steps)(FLOATS_(sums) sums, struct FLOATS_(fetcher) *fetcher, int32_t slices,
                                             struct FLOATS_(slices) stages[2]) {
    GPU_UNROLL_BY(1)
    for (uint32_t step = 0; step < (uint32_t)slices * FLOATS_(tile_k); step++) {
        struct FLOATS_(slices) *stage = &stages[step / FLOATS_(tile_k) % 2];
        if (step > 0 && step % FLOATS_(tile_k) == 0) {
            FLOATS_(begin_fetch)(fetcher, stage);
            FLOATS_(end_fetch)(fetcher, stage, true);
        }
        struct FLOATS_(operands) operands = FLOATS_(read_operands)(stage, step % FLOATS_(tile_k));
        FLOATS_(accumulate)(sums, &operands);
    }
}

GEMM_HELPER_ void FLOATS_(multiply)(FLOATS_(sums) sums, const float *a, const float *b,
                                    const struct __cgpu_gemm_problem *problem, struct __cgpu_gemm_region tile,
                                    struct FLOATS_(slices) stages[2], bool by_steps) {
    struct __cgpu_gemm_part part = __cgpu_gemm_own_part(problem);
    uint32_t padding = -part.depth % FLOATS_(tile_k), stage = 0;
    struct FLOATS_(fetcher) fetcher = FLOATS_(fetch_first)(a, b, problem, tile, part.first, padding);
    FLOATS_(end_fetch)(&fetcher, &stages[0], true);
    int32_t left = (int32_t)((part.depth + padding) / FLOATS_(tile_k));
    if (by_steps) {
        FLOATS_(multiply_by_steps)(sums, &fetcher, left, stages);
        return;
    }
    struct FLOATS_(operands) next = FLOATS_(read_operands)(&stages[0], 0);
    if (FLOATS_(copies_async)()) FLOATS_(pin)(&next);
    GPU_UNROLL_BY(1)
    do {
        left--;
        // ptxas does best with no branch in the loop, so there the last turn fetches a vector that it knows to exist.
        if (FLOATS_(copies_async)()) {
            for (uint32_t i = 0; i < FLOATS_(a_fetches); i++) fetcher.a[i] = left > 0 ? fetcher.a[i] : a;
            for (uint32_t i = 0; i < FLOATS_(b_fetches); i++) fetcher.b[i] = left > 0 ? fetcher.b[i] : b;
        }
        if (FLOATS_(copies_async)() || left > 0) FLOATS_(begin_fetch)(&fetcher, &stages[stage ^ 1]);
        GPU_UNROLL
        for (uint32_t step = 1; step <= FLOATS_(tile_k); step++) {
            struct FLOATS_(operands) current = next;
            if (step == FLOATS_(tile_k)) {
                stage ^= 1;
                FLOATS_(end_fetch)(&fetcher, &stages[stage], !FLOATS_(copies_async)());
            }
            next = FLOATS_(read_operands)(&stages[stage], step % FLOATS_(tile_k));
            FLOATS_(accumulate)(sums, &current);
        }
    } while (left > 0);
}

/// Scaling here spares the sums from lying in the consecutive registers that a vector store needs, which lets the
/// compiler keep each in another register bank than its operands.
GEMM_HELPER_ void FLOATS_(stage_band)(union FLOATS_(shared) *shared, FLOATS_(sums) sums, float alpha, uint32_t band) {
    struct FLOATS_(place) own = FLOATS_(own_place)();
    GPU_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const float *row = sums[band * 4 + i];
        GPU_UNROLL
        for (uint32_t j = 0; j < FLOATS_(thread_n); j += 4)
            gpu_store_float4(&shared->staged[own.row + i][own.column + j * FLOATS_(patch_n)],
                             alpha * (gpu_float4){row[j], row[j + 1], row[j + 2], row[j + 3]});
    }
}

#undef FLOATS_
