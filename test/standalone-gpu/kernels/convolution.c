#include "convolution.h"

#include <gpu.h>

/// Pixels outside the image count as nothing.
GPU_KERNEL void convolve(const float *image, float *filtered, struct filter filter, int width, int height) {
    int x = (int)gpu_global_id(GPU_X), y = (int)gpu_global_id(GPU_Y);
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int row = y - RADIUS; row <= y + RADIUS; row++)
        for (int column = x - RADIUS; column <= x + RADIUS; column++)
            if (row >= 0 && row < height && column >= 0 && column < width)
                sum += filter.weights[row - y + RADIUS][column - x + RADIUS] * image[row * width + column];
    filtered[y * width + x] = sum;
}

GPU_KERNEL void transpose(const uint16_t *image, uint16_t *transposed, uint32_t width, uint32_t height) {
    GPU_SHARED uint16_t tile[TILE][TILE + 1];
    uint32_t x = gpu_thread_idx(GPU_X), y = gpu_thread_idx(GPU_Y);
    uint32_t left = gpu_block_idx(GPU_X) * TILE, top = gpu_block_idx(GPU_Y) * TILE;
    if (left + x < width && top + y < height) tile[y][x] = image[(top + y) * width + left + x];
    gpu_sync_threads();
    if (left + y < width && top + x < height) transposed[(left + y) * height + top + x] = tile[x][y];
}

GPU_KERNEL void scan_blocks(GPU_SLICE(uint32_t) values) {
    GPU_SHARED uint32_t sums[SCAN_BLOCK];
    uint32_t thread = gpu_thread_idx(GPU_X);
    size_t i = gpu_global_id(GPU_X);
    uint32_t sum = i < values.length ? values.data[i] : 0;
    for (uint32_t distance = 1; distance < SCAN_BLOCK; distance *= 2) {
        sums[thread] = sum;
        gpu_sync_threads();
        if (thread >= distance) sum += sums[thread - distance];
        gpu_sync_threads();
    }
    if (i < values.length) values.data[i] = sum;
}
