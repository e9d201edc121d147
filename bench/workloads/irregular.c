// Sparse rows, searches, trees and recursion.
#include "workload.h"

#include <math.h>

GPU_KERNEL void sparse_matvec(float *y, const uint32_t *starts, const uint32_t *columns, const float *values,
                              const float *x, uint32_t n) {
    uint32_t row = thread_x();
    if (row >= n) return;
    float sum = 0;
    for (uint32_t i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}
WORKLOAD(sparse_matvec, 1 << 20, PER_THREAD(FLOATS, 1),
         {PADDED(RISING, 1, 1), PADDED(INDEXES, RISE, RISE), PADDED(FLOATS, RISE, RISE), PER_THREAD(FLOATS, 1)},
         .tolerance = 1e-5);

GPU_KERNEL void page_rank(double *next, const uint32_t *starts, const uint32_t *links, const double *ranks,
                          uint32_t n) {
    uint32_t page = thread_x();
    if (page >= n) return;
    double sum = 0;
    for (uint32_t i = starts[page]; i < starts[page + 1]; i++) {
        uint32_t from = links[i];
        sum += ranks[from] / (starts[from + 1] - starts[from]);
    }
    next[page] = 0.15 / n + 0.85 * sum;
}
WORKLOAD(page_rank, 1 << 19, PER_THREAD(DOUBLES, 1),
         {PADDED(RISING, 1, 1), PADDED(INDEXES, RISE, RISE), PER_THREAD(DOUBLES, 1)}, .tolerance = 1e-12);

GPU_KERNEL void binary_search(int *places, const uint32_t *sorted, const uint32_t *queries, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    uint32_t wanted = queries[id] * RISE;
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    places[id] = low;
}
WORKLOAD(binary_search, 1 << 22, PER_THREAD(WORDS, 1), {PER_THREAD(RISING, 1), PER_THREAD(INDEXES, 1)});

GPU_KERNEL void common_ancestor(uint32_t *ancestors, const uint32_t *parents, const uint32_t *partners, uint32_t n) {
    uint32_t id = thread_x();
    if (id >= n) return;
    uint32_t a = id, b = partners[id], steps = 0;
    for (; a != b; steps++) {
        if (a > b)
            a = parents[a];
        else
            b = parents[b];
    }
    ancestors[id] = a;
    ancestors[n + id] = steps;
}
WORKLOAD(common_ancestor, 1 << 21, PER_THREAD(WORDS, 2), {PER_THREAD(PARENTS, 1), PER_THREAD(INDEXES, 1)});

GPU_KERNEL void decision_forest(float *votes, const float *samples, const uint8_t *choices, const float *thresholds,
                                int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float features[16], sum = 0;
    for (int i = 0; i < 16; i++) features[i] = samples[i * n + id];
    for (int tree = 0; tree < 16; tree++) {
        int node = 1;
        while (node < 256)
            node = 2 * node + (features[choices[tree * 256 + node] % 16] > thresholds[tree * 512 + node]);
        sum += thresholds[tree * 512 + node];
    }
    votes[id] = sum;
}
WORKLOAD(decision_forest, 1 << 20, PER_THREAD(FLOATS, 1),
         {PER_THREAD(FLOATS, 16), IN_ALL(BYTES, 16 * 256), IN_ALL(FLOATS, 16 * 512)});

/// Counts the points within a square, in a k-d tree whose node i has the children 2i and 2i + 1.
GPU_KERNEL void range_query(int *counts, const float *centers, const float *nodes, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float center[2] = {centers[2 * id], centers[2 * id + 1]};
    struct {
        int node, axis;
    } stack[16] = {{1, 0}};
    int size = 1, count = 0;
    while (size > 0) {
        size--;
        int node = stack[size].node, axis = stack[size].axis;
        if (fabsf(nodes[2 * node] - center[0]) < 0.25f && fabsf(nodes[2 * node + 1] - center[1]) < 0.25f) count++;
        if (node >= 2048) continue;
        float beyond = center[axis] - nodes[2 * node + axis];
        for (int side = 0; side < 2; side++)
            if (side ? beyond > -0.25f : beyond < 0.25f) {
                stack[size].node = 2 * node + side;
                stack[size++].axis = 1 - axis;
            }
    }
    counts[id] = count;
}
WORKLOAD(range_query, 1 << 19, PER_THREAD(WORDS, 1), {PER_THREAD(FLOATS, 2), IN_ALL(FLOATS, 2 * 4096)});

GPU_KERNEL void top_eight(float *bests, const float *scores, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float best[8];
    for (int k = 0; k < 8; k++) best[k] = -INFINITY;
    for (int i = 0; i < 64; i++) {
        float score = scores[i * n + id];
        if (score <= best[7]) continue;
        int k = 7;
        for (; k > 0 && best[k - 1] < score; k--) best[k] = best[k - 1];
        best[k] = score;
    }
    for (int k = 0; k < 8; k++) bests[k * n + id] = best[k];
}
WORKLOAD(top_eight, 1 << 20, PER_THREAD(FLOATS, 8), {PER_THREAD(FLOATS, 64)});

// The recursions are shallow, for CUDA's stack is 1 KiB unless the host asks for more.
HELPER int count_queens(uint32_t blocked, int row, uint32_t columns, uint32_t left, uint32_t right) {
    if (row == 6) return 1;
    int count = 0;
    for (int column = 0; column < 6; column++) {
        uint32_t bit = 1u << column;
        if ((columns | left | right) & bit || (blocked >> 4 * row & 15) == (uint32_t)column) continue;
        count += count_queens(blocked, row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return count;
}

GPU_KERNEL void recursive_queens(int *counts, const uint32_t *boards, int n) {
    int id = (int)thread_x();
    if (id < n) counts[id] = count_queens(boards[id], 0, 0, 0, 0);
}
WORKLOAD(recursive_queens, 1 << 17, PER_THREAD(WORDS, 1), {PER_THREAD(WORDS, 1)});

HELPER float integrate(float width, float low, float high, int depth) {
    float middle = (low + high) / 2;
    float ends = (width / (width + low * low) + width / (width + high * high)) / 2;
    float center = width / (width + middle * middle);
    if (depth == 0 || fabsf(ends - center) < 1e-3f) return (high - low) * (ends + 2 * center) / 3;
    return integrate(width, low, middle, depth - 1) + integrate(width, middle, high, depth - 1);
}

GPU_KERNEL void recursive_integral(float *areas, const float *widths, int n) {
    int id = (int)thread_x();
    if (id < n) areas[id] = integrate(0.6f + widths[id] / 2, 0, 4, 6);
}
WORKLOAD(recursive_integral, 1 << 19, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 1)}, .tolerance = 1e-4,
         .outliers = 1e-3);
