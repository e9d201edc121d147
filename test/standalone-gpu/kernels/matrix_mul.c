#include <gpu.h>

enum { TILE = 16 };

GPU_KERNEL void multiply(const float *a, const float *b, float *product, uint32_t rows, uint32_t inner,
                         uint32_t columns) {
    size_t row = gpu_global_id(GPU_Y), column = gpu_global_id(GPU_X);
    if (row >= rows || column >= columns) return;
    float sum = 0;
    for (uint32_t k = 0; k < inner; k++) sum += a[row * inner + k] * b[k * columns + column];
    product[row * columns + column] = sum;
}

GPU_KERNEL GPU_BLOCK_SIZE(TILE, TILE) void multiply_tiled(const float *a, const float *b, float *product, uint32_t rows,
                                                          uint32_t inner, uint32_t columns) {
    GPU_SHARED float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint32_t x = gpu_thread_idx(GPU_X), y = gpu_thread_idx(GPU_Y);
    size_t row = gpu_global_id(GPU_Y), column = gpu_global_id(GPU_X);
    float sum = 0;
    for (uint32_t first = 0; first < inner; first += TILE) {
        a_tile[y][x] = row < rows && first + x < inner ? a[row * inner + first + x] : 0;
        b_tile[y][x] = column < columns && first + y < inner ? b[(first + y) * columns + column] : 0;
        gpu_sync_threads();
        for (uint32_t k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        gpu_sync_threads();
    }
    if (row < rows && column < columns) product[row * columns + column] = sum;
}
