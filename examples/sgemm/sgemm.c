// C = alpha A B for row-major matrices of floats, where A is m by k and B is k by n.
//
// The speed comes from three things. A thread reuses each value that it reads from shared memory many times, from
// registers. It reads the next values while it multiplies the last. And the next slices of A and B travel from global
// memory meanwhile, into the other half of shared memory.
#include "sgemm_tile.h"

#include <gpu/collective.h>
#include <math.h>

#define HELPER static inline __attribute__((always_inline))

enum {
    VECTOR = 4,
    // A thread's part of the tile is made of 4 by 4 squares. Each 32 threads form a patch of 4 by 8 such squares, so
    // they read few distinct vectors at a time. That is a matter of speed only: any warp width will do.
    SQUARES_M = SGEMM_THREAD_M / VECTOR,
    SQUARES_N = SGEMM_THREAD_N / VECTOR,
    PATCH_M = 4,
    PATCH_N = 8,
    PATCHES_N = SGEMM_TILE_N / (PATCH_N * SGEMM_THREAD_N),
    // The vectors of a slice that each thread fetches, and the rows between one and the next.
    A_FETCHES = SGEMM_TILE_M * SGEMM_TILE_K / VECTOR / SGEMM_THREADS,
    B_FETCHES = SGEMM_TILE_N * SGEMM_TILE_K / VECTOR / SGEMM_THREADS,
    A_STEP = SGEMM_TILE_M / A_FETCHES,
    B_STEP = SGEMM_TILE_K / B_FETCHES,
};

/// A's slice is kept transposed. The two stages fill the 32 KiB that every device has.
struct slices {
    float a[SGEMM_TILE_K][SGEMM_TILE_M];
    float b[SGEMM_TILE_K][SGEMM_TILE_N];
};
GPU_SHARED struct slices stages[2] __attribute__((aligned(16)));

struct place {
    uint32_t row, column;
};

/// One thread's part in fetching slices. Past an edge of C it fetches the edge again, for sums that are never stored.
struct fetcher {
    const float *a[A_FETCHES], *b[B_FETCHES];
    uint32_t b_columns; ///< How many elements of a vector of B lie inside the matrix.
    gpu_float4 a_values[A_FETCHES], b_values[B_FETCHES];
};

/// The values that one step along K multiplies.
struct operands {
    gpu_float4 a[SQUARES_M], b[SQUARES_N];
};

HELPER uint32_t lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }

/// In every other group of four steps along K, neighbouring runs of A's rows swap places. That spreads the transposing
/// stores over the banks, as padding would.
HELPER uint32_t swizzle(uint32_t row, uint32_t step) { return row ^ step / VECTOR % 2 * PATCH_M * VECTOR; }

/// Where this thread's first vector lies in a slice `width` wide.
HELPER struct place fetched_place(uint32_t width) {
    uint32_t element = gpu_thread_idx(GPU_X) * VECTOR;
    return (struct place){element / width, element % width};
}

/// Where this thread's first square lies in the tile.
HELPER struct place own_place(void) {
    uint32_t patch = gpu_thread_idx(GPU_X) / (PATCH_M * PATCH_N), member = gpu_thread_idx(GPU_X) % (PATCH_M * PATCH_N);
    uint32_t down = member / (2 * PATCH_N) * 2 + member % 2, across = member / 2 % PATCH_N;
    return (struct place){patch / PATCHES_N * PATCH_M * SGEMM_THREAD_M + down * VECTOR,
                          patch % PATCHES_N * PATCH_N * SGEMM_THREAD_N + across * VECTOR};
}

HELPER struct fetcher make_fetcher(const float *a, const float *b, uint32_t m, uint32_t n, uint32_t k,
                                   struct place tile, bool aligned) {
    struct place in_a = fetched_place(SGEMM_TILE_K), in_b = fetched_place(SGEMM_TILE_N);
    uint32_t column = lesser(tile.column + in_b.column, n - (aligned ? VECTOR : 1));
    struct fetcher fetcher = {.b_columns = n - column};
    for (uint32_t i = 0; i < A_FETCHES; i++)
        fetcher.a[i] = a + (size_t)lesser(tile.row + in_a.row + i * A_STEP, m - 1) * k + in_a.column;
    for (uint32_t i = 0; i < B_FETCHES; i++) fetcher.b[i] = b + (size_t)(in_b.row + i * B_STEP) * n + column;
    return fetcher;
}

/// The first `count` floats at `from`, and zeros for the rest.
HELPER gpu_float4 load_some(const float *from, int32_t count) {
    return (gpu_float4){count > 0 ? from[0] : 0, count > 1 ? from[1] : 0, count > 2 ? from[2] : 0,
                        count > 3 ? from[3] : 0};
}

/// Elsewhere such a copy would wait for its load at once, so the values wait in registers instead.
HELPER bool copies_async(bool aligned) {
    return aligned && gpu_target_backend() == GPU_BACKEND_CUDA && gpu_target_architecture() >= 80;
}

/// Starts the next slices on their way to `stage`. `depth` is how much of K is left.
HELPER void begin_fetch(struct fetcher *fetcher, struct slices *stage, uint32_t n, uint32_t depth, bool aligned) {
    struct place in_a = fetched_place(SGEMM_TILE_K), in_b = fetched_place(SGEMM_TILE_N);
    for (uint32_t i = 0; i < A_FETCHES; i++) {
        const float *from = fetcher->a[i];
        fetcher->a_values[i] = aligned ? gpu_load_float4(from) : load_some(from, (int32_t)(depth - in_a.column));
        fetcher->a[i] += SGEMM_TILE_K;
    }
    for (uint32_t i = 0; i < B_FETCHES; i++) {
        uint32_t row = in_b.row + i * B_STEP;
        if (copies_async(aligned))
            gpu_copy_async(&stage->b[row][in_b.column], fetcher->b[i]);
        else if (aligned)
            fetcher->b_values[i] = gpu_load_float4(fetcher->b[i]);
        else
            fetcher->b_values[i] = load_some(fetcher->b[i], row < depth ? (int32_t)fetcher->b_columns : 0);
        fetcher->b[i] += (size_t)SGEMM_TILE_K * n;
    }
    if (copies_async(aligned)) gpu_copy_commit();
}

HELPER void end_fetch(const struct fetcher *fetcher, struct slices *stage, bool aligned) {
    struct place in_a = fetched_place(SGEMM_TILE_K), in_b = fetched_place(SGEMM_TILE_N);
    for (uint32_t i = 0; i < A_FETCHES * VECTOR; i++)
        stage->a[in_a.column + i % VECTOR][swizzle(in_a.row, in_a.column) + i / VECTOR * A_STEP] =
            fetcher->a_values[i / VECTOR][i % VECTOR];
    for (uint32_t i = 0; i < B_FETCHES && !copies_async(aligned); i++)
        gpu_store_float4(&stage->b[in_b.row + i * B_STEP][in_b.column], fetcher->b_values[i]);
    if (copies_async(aligned)) gpu_copy_wait(0);
    gpu_sync_threads();
}

/// Reading B first is the order for which ptxas finds registers with the fewest bank conflicts.
HELPER struct operands read_operands(const struct slices *stage, uint32_t step) {
    struct place own = own_place();
    struct operands read;
    for (uint32_t i = 0; i < SQUARES_N; i++)
        read.b[i] = gpu_load_float4(&stage->b[step][own.column + i * PATCH_N * VECTOR]);
    for (uint32_t i = 0; i < SQUARES_M; i++)
        read.a[i] = gpu_load_float4(&stage->a[step][own.row + swizzle(i * PATCH_M * VECTOR, step)]);
    return read;
}

HELPER void accumulate(float sums[SGEMM_THREAD_M][SGEMM_THREAD_N], const struct operands *operands) {
    GPU_UNROLL
    for (uint32_t i = 0; i < SGEMM_THREAD_M; i++) {
        GPU_UNROLL
        for (uint32_t turn = 0; turn < SGEMM_THREAD_N; turn++) {
            // Going back and forth lets each multiplication share an operand with the one before.
            uint32_t j = i % 2 ? SGEMM_THREAD_N - 1 - turn : turn;
            sums[i][j] = fmaf(operands->a[i / VECTOR][i % VECTOR], operands->b[j / VECTOR][j % VECTOR], sums[i][j]);
        }
    }
}

/// Scaling also spares the sums from lying in the consecutive registers that a vector store needs, which lets the
/// compiler keep each in another register bank than its operands.
HELPER void store_sums(float *c, float alpha, uint32_t m, uint32_t n, struct place tile,
                       float sums[SGEMM_THREAD_M][SGEMM_THREAD_N], bool aligned) {
    struct place own = own_place();
    GPU_UNROLL
    for (uint32_t i = 0; i < SGEMM_THREAD_M; i++) {
        uint32_t row = tile.row + own.row + i / VECTOR * PATCH_M * VECTOR + i % VECTOR;
        GPU_UNROLL
        for (uint32_t j = 0; j < SGEMM_THREAD_N; j += aligned ? VECTOR : 1) {
            uint32_t column = tile.column + own.column + j / VECTOR * PATCH_N * VECTOR + j % VECTOR;
            if (row >= m || column >= n) continue;
            float *to = c + (size_t)row * n + column;
            if (aligned)
                gpu_store_float4(to, alpha * (gpu_float4){sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]});
            else
                *to = alpha * sums[i][j];
        }
    }
}

HELPER void multiply(float *c, float alpha, const float *a, const float *b, uint32_t m, uint32_t n, uint32_t k,
                     bool aligned) {
    uint32_t tiles_across = (n + SGEMM_TILE_N - 1) / SGEMM_TILE_N, block = gpu_block_idx(GPU_X);
    struct place tile = {block / tiles_across * SGEMM_TILE_M, block % tiles_across * SGEMM_TILE_N};
    struct fetcher fetcher = make_fetcher(a, b, m, n, k, tile, aligned);
    float sums[SGEMM_THREAD_M][SGEMM_THREAD_N] = {0};
    begin_fetch(&fetcher, &stages[0], n, k, aligned);
    end_fetch(&fetcher, &stages[0], aligned);
    struct operands next = read_operands(&stages[0], 0);
    uint32_t stage = 0;
    GPU_UNROLL_BY(1)
    for (int32_t left = (int32_t)k - SGEMM_TILE_K; left > -SGEMM_TILE_K; left -= SGEMM_TILE_K) {
        if (left > 0) begin_fetch(&fetcher, &stages[stage ^ 1], n, (uint32_t)left, aligned);
        GPU_UNROLL
        for (uint32_t step = 1; step <= SGEMM_TILE_K; step++) {
            struct operands current = next;
            if (step == SGEMM_TILE_K) {
                stage ^= 1;
                end_fetch(&fetcher, &stages[stage], aligned);
            }
            next = read_operands(&stages[stage], step % SGEMM_TILE_K);
            accumulate(sums, &current);
        }
    }
    store_sums(c, alpha, m, n, tile, sums, aligned);
}

#define SGEMM_KERNEL GPU_KERNEL GPU_BLOCK_SIZE(SGEMM_THREADS) GPU_LAUNCH_BOUNDS(SGEMM_THREADS, SGEMM_RESIDENT_BLOCKS)

/// For matrices aligned to 16 bytes, where n is a multiple of 4 and k a positive multiple of SGEMM_TILE_K.
SGEMM_KERNEL void sgemm_aligned(float *restrict c, float alpha, const float *restrict a, const float *restrict b,
                                uint32_t m, uint32_t n, uint32_t k) {
    multiply(c, alpha, a, b, m, n, k, true);
}

/// For any sizes under 2^31.
SGEMM_KERNEL void sgemm_any(float *restrict c, float alpha, const float *restrict a, const float *restrict b,
                            uint32_t m, uint32_t n, uint32_t k) {
    multiply(c, alpha, a, b, m, n, k, false);
}
