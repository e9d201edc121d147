#include <gpu.h>

/// One step of heat flow in a box whose faces keep their values.
GPU_KERNEL void diffuse(const float *before, float *after, uint32_t width, uint32_t height, uint32_t depth) {
    size_t x = gpu_global_id(GPU_X), y = gpu_global_id(GPU_Y), z = gpu_global_id(GPU_Z);
    if (x >= width || y >= height || z >= depth) return;
    size_t plane = (size_t)width * height, i = z * plane + y * width + x;
    const float *at = before + i;
    bool on_face = x == 0 || y == 0 || z == 0 || x == width - 1 || y == height - 1 || z == depth - 1;
    after[i] = on_face ? *at : (*at + at[-1] + at[1] + *(at - width) + at[width] + *(at - plane) + at[plane]) / 7;
}

/// Each block is a ring of cells in global memory, which its barrier must order.
GPU_KERNEL void mix_rings(uint32_t *cells, uint32_t steps) {
    uint32_t size = gpu_block_dim(GPU_X), i = gpu_thread_idx(GPU_X);
    uint32_t *ring = cells + gpu_block_idx(GPU_X) * size;
    for (uint32_t step = 0; step < steps; step++) {
        uint32_t mixed = 3 * ring[(i + size - 1) % size] + (ring[i] ^ ring[(i + 1) % size] >> 1);
        gpu_sync_threads();
        ring[i] = mixed;
        gpu_sync_threads();
    }
}
