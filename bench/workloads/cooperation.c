// Threads that work together: atomics, and barriers that follow a guard or an assert.
#include "workload.h"

#include <assert.h>
#include <math.h>

GPU_KERNEL void letter_counts(uint32_t *counts, const uint8_t *text, uint32_t n) {
    GPU_SHARED uint32_t local[THREADS];
    uint32_t thread = gpu_thread_idx(GPU_X);
    local[thread] = 0;
    gpu_sync_threads();
    for (uint32_t i = thread_x(); i < 64 * n; i += n) gpu_atomic_add(&local[text[i]], 1u);
    gpu_sync_threads();
    if (local[thread]) gpu_atomic_add(&counts[thread], local[thread]);
}
WORKLOAD(letter_counts, 1 << 21, IN_ALL(WORDS, THREADS), {PER_THREAD(TEXT, 64)}, .accumulates = true);

GPU_KERNEL void deposit_charge(float *grid, const float *particles, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float x = (particles[id] + 1) * 64, y = (particles[n + id] + 1) * 64;
    int column = (int)x, row = (int)y;
    float right = x - (float)column, down = y - (float)row;
    gpu_atomic_add(&grid[row * 130 + column], (1 - right) * (1 - down));
    gpu_atomic_add(&grid[row * 130 + column + 1], right * (1 - down));
    gpu_atomic_add(&grid[(row + 1) * 130 + column], (1 - right) * down);
    gpu_atomic_add(&grid[(row + 1) * 130 + column + 1], right * down);
}
WORKLOAD(deposit_charge, 1 << 22, IN_ALL(FLOATS, 130 * 130), {PER_THREAD(FLOATS, 2)}, .accumulates = true,
         .tolerance = 1e-4);

GPU_KERNEL void grouped_sum(double *totals, const uint32_t *keys, const double *amounts, int n) {
    int id = (int)thread_x();
    if (id < n) gpu_atomic_add(&totals[keys[id] % 4000], amounts[id]);
}
WORKLOAD(grouped_sum, 1 << 22, IN_ALL(DOUBLES, 4000), {PER_THREAD(WORDS, 1), PER_THREAD(DOUBLES, 1)},
         .accumulates = true, .tolerance = 1e-11);

/// Each block counts its different keys, in a hash table with linear probing.
GPU_KERNEL void count_distinct(uint32_t *counts, const uint32_t *keys, uint32_t n) {
    GPU_SHARED uint32_t table[2048], count;
    uint32_t thread = gpu_thread_idx(GPU_X);
    for (uint32_t i = thread; i < 2048; i += THREADS) table[i] = 0;
    if (thread == 0) count = 0;
    gpu_sync_threads();
    for (uint32_t i = thread_x(); i < 4 * n; i += n) {
        uint32_t key = keys[i] % 5000 + 1;
        for (uint32_t slot = key * 2654435761u >> 21;; slot = (slot + 1) % 2048) {
            uint32_t seen = gpu_atomic_cas(&table[slot], 0u, key);
            if (seen == 0) gpu_atomic_add(&count, 1u);
            if (seen == 0 || seen == key) break;
        }
    }
    gpu_sync_threads();
    if (thread == 0) counts[gpu_block_idx(GPU_X)] = count;
}
WORKLOAD(count_distinct, 1 << 22, PER_GROUP(WORDS, 1, THREADS), {PER_THREAD(WORDS, 4)});

GPU_KERNEL void guarded_sort(uint32_t *sorted, const uint32_t *keys, uint32_t n) {
    GPU_SHARED uint32_t local[THREADS];
    uint32_t id = thread_x(), thread = gpu_thread_idx(GPU_X);
    if (id >= n) return;
    assert(gpu_block_dim(GPU_X) == THREADS);
    local[thread] = keys[id];
    gpu_sync_threads();
    for (uint32_t size = 2; size <= THREADS; size *= 2)
        for (uint32_t stride = size / 2; stride > 0; stride /= 2) {
            uint32_t other = thread ^ stride;
            if (other > thread && (local[thread] > local[other]) == ((thread & size) == 0)) {
                uint32_t kept = local[thread];
                local[thread] = local[other];
                local[other] = kept;
            }
            gpu_sync_threads();
        }
    sorted[id] = local[thread];
}
WORKLOAD(guarded_sort, 1 << 23, PER_THREAD(WORDS, 1), {PER_THREAD(WORDS, 1)});

GPU_KERNEL void guarded_scan(uint32_t *sums, const uint16_t *values, uint32_t n) {
    GPU_SHARED uint32_t local[THREADS];
    uint32_t id = thread_x(), thread = gpu_thread_idx(GPU_X);
    if (id >= n) return;
    local[thread] = values[id];
    for (uint32_t offset = 1; offset < gpu_block_dim(GPU_X); offset *= 2) {
        gpu_sync_threads();
        uint32_t before = thread >= offset ? local[thread - offset] : 0;
        gpu_sync_threads();
        local[thread] += before;
    }
    sums[id] = local[thread];
}
WORKLOAD(guarded_scan, 1 << 24, PER_THREAD(WORDS, 1), {PER_THREAD(SHORTS, 1)});

/// The cheapest path down 64 rows, within each block's columns.
GPU_KERNEL void asserted_paths(int *costs, const uint8_t *walls, int n) {
    GPU_SHARED int above[THREADS];
    int id = (int)thread_x(), thread = (int)gpu_thread_idx(GPU_X), cost = 0;
    assert(id < n);
    for (int row = 0; row < 64; row++) {
        above[thread] = cost;
        gpu_sync_threads();
        cost = smaller(cost, smaller(above[larger(thread - 1, 0)], above[smaller(thread + 1, THREADS - 1)]));
        cost += walls[row * n + id];
        assert(cost < 10000);
        gpu_sync_threads();
    }
    costs[id] = cost;
}
WORKLOAD(asserted_paths, 1 << 21, PER_THREAD(WORDS, 1), {PER_THREAD(BYTES, 64)});

HELPER float block_sum(float *partial, float value) {
    uint32_t thread = gpu_thread_idx(GPU_X);
    partial[thread] = value;
    gpu_sync_threads();
    for (uint32_t stride = gpu_block_dim(GPU_X) / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        gpu_sync_threads();
    }
    float sum = partial[0];
    gpu_sync_threads();
    return sum;
}

GPU_KERNEL void guarded_layer_norm(float *results, const float *values, uint32_t n) {
    GPU_SHARED float partial[THREADS];
    uint32_t row = gpu_block_idx(GPU_X), thread = gpu_thread_idx(GPU_X);
    if (row >= n / THREADS) return;
    const float *own = values + row * 1024;
    float sum = 0, squares = 0;
    for (uint32_t i = thread; i < 1024; i += THREADS) sum += own[i];
    assert(isfinite(sum));
    float mean = block_sum(partial, sum) / 1024;
    for (uint32_t i = thread; i < 1024; i += THREADS) squares += (own[i] - mean) * (own[i] - mean);
    float deviation = sqrtf(block_sum(partial, squares) / 1024 + 1e-5f);
    for (uint32_t i = thread; i < 1024; i += THREADS) results[row * 1024 + i] = (own[i] - mean) / deviation;
}
WORKLOAD(guarded_layer_norm, 1 << 23, PER_THREAD(FLOATS, 4), {PER_THREAD(FLOATS, 4)}, .tolerance = 1e-5);
