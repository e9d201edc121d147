// Heat spreading through a square plate. A strip of it is `rows` rows, between two halo rows that copy its neighbors'.
#include <gpu.h>

/// One step of time. The left and right edges stay as they are.
GPU_KERNEL void diffuse(float *next, const float *now, uint32_t width, uint32_t rows) {
    size_t cell = gpu_global_id(GPU_X), x = cell % width, i = width + cell;
    if (cell >= (size_t)rows * width || x == 0 || x == width - 1) return;
    float around = (now[i - 1] + now[i + 1]) + (now[i - width] + now[i + width]);
    next[i] = now[i] + 0.2f * (around - 4 * now[i]);
}
