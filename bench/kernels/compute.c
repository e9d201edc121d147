// Everyday kernels. nvcc builds its peers from this same file.
#include "shapes.h"

#include <gpu.h>
#include <math.h>

GPU_KERNEL void saxpy(float *restrict y, const float *restrict x, float a, uint32_t n) {
    size_t i = gpu_global_id(GPU_X);
    if (i < n) y[i] = a * x[i] + y[i];
}

/// Five points on an n by n grid, whose edges repeat.
GPU_KERNEL void stencil(float *restrict next, const float *restrict grid, uint32_t n) {
    uint32_t x = (uint32_t)gpu_global_id(GPU_X), y = (uint32_t)gpu_global_id(GPU_Y);
    if (x >= n || y >= n) return;
    uint32_t at = y * n + x;
    float across = grid[x > 0 ? at - 1 : at] + grid[x + 1 < n ? at + 1 : at];
    float down = grid[y > 0 ? at - n : at] + grid[y + 1 < n ? at + n : at];
    next[at] = 0.5f * grid[at] + 0.125f * (across + down);
}

/// For n by n matrices, where n is a multiple of TILE.
GPU_KERNEL void tiled_matmul(float *restrict c, const float *restrict a, const float *restrict b, uint32_t n) {
    GPU_SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint32_t x = gpu_thread_idx(GPU_X), y = gpu_thread_idx(GPU_Y);
    uint32_t column = gpu_block_idx(GPU_X) * TILE + x, row = gpu_block_idx(GPU_Y) * TILE + y;
    float sum = 0;
    for (uint32_t first = 0; first < n; first += TILE) {
        a_tile[y][x] = a[row * n + first + x];
        b_tile[y][x] = b[(first + y) * n + column];
        gpu_sync_threads();
        for (uint32_t i = 0; i < TILE; i++) sum += a_tile[y][i] * b_tile[i][x];
        gpu_sync_threads();
    }
    c[row * n + column] = sum;
}

/// One sum for each block, by a tree in shared memory.
GPU_KERNEL void block_reduce(float *restrict sums, const float *restrict values, uint32_t n) {
    GPU_SHARED float partial[THREADS];
    uint32_t thread = gpu_thread_idx(GPU_X);
    size_t i = gpu_global_id(GPU_X);
    partial[thread] = i < n ? values[i] : 0;
    gpu_sync_threads();
    for (uint32_t half = THREADS / 2; half > 0; half /= 2) {
        if (thread < half) partial[thread] += partial[thread + half];
        gpu_sync_threads();
    }
    if (thread == 0) sums[gpu_block_idx(GPU_X)] = partial[0];
}

/// A warp for each row.
GPU_KERNEL void warp_softmax(float *restrict shares, const float *restrict scores, uint32_t rows) {
    size_t row = gpu_global_id(GPU_X) / gpu_warp_size();
    if (row >= rows) return;
    const float *own = scores + row * ROW_LENGTH;
    float *result = shares + row * ROW_LENGTH, most = -INFINITY, sum = 0;
    for (uint32_t i = gpu_lane_id(); i < ROW_LENGTH; i += gpu_warp_size()) most = own[i] > most ? own[i] : most;
    most = gpu_warp_reduce_max(most);
    for (uint32_t i = gpu_lane_id(); i < ROW_LENGTH; i += gpu_warp_size()) sum += result[i] = expf(own[i] - most);
    float scale = 1 / gpu_warp_reduce_sum(sum);
    for (uint32_t i = gpu_lane_id(); i < ROW_LENGTH; i += gpu_warp_size()) result[i] *= scale;
}

/// A body is a position and, in w, a mass.
GPU_KERNEL void nbody(gpu_float4 *restrict pulls, const gpu_float4 *restrict bodies, uint32_t n) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= n) return;
    gpu_float4 own = bodies[i], pull = {0, 0, 0, 0};
    for (uint32_t j = 0; j < n; j++) {
        gpu_float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
        float strength = other.w * inverse * inverse * inverse;
        pull.x += dx * strength;
        pull.y += dy * strength;
        pull.z += dz * strength;
    }
    pulls[i] = pull;
}
