// Stencils and images, with a thread for each cell.
#include "workload.h"

#include <math.h>

GPU_KERNEL void convolution(float *result, const float *image, const float *weights, int n) {
    int x = (int)thread_x(), y = (int)thread_y();
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -3; dy <= 3; dy++)
        for (int dx = -3; dx <= 3; dx++)
            if (x + dx >= 0 && x + dx < n && y + dy >= 0 && y + dy < n)
                sum += image[(y + dy) * n + x + dx] * weights[(dy + 3) * 7 + dx + 3];
    result[y * n + x] = sum;
}
WORKLOAD(convolution, 4096, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 1), IN_ALL(FLOATS, 49)}, .is_square = true,
         .tolerance = 1e-5);

GPU_KERNEL void bilateral_filter(float *result, const float *image, int n) {
    int x = (int)thread_x(), y = (int)thread_y();
    if (x >= n || y >= n) return;
    float center = image[y * n + x], sum = 0, total = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            float value = image[clamped(y + dy, 0, n - 1) * n + clamped(x + dx, 0, n - 1)];
            float weight = expf(-(float)(dx * dx + dy * dy) / 8 - (value - center) * (value - center) / 0.18f);
            sum += weight * value;
            total += weight;
        }
    result[y * n + x] = sum / total;
}
WORKLOAD(bilateral_filter, 2048, PER_THREAD(FLOATS, 1), {PER_THREAD(FLOATS, 1)}, .is_square = true, .tolerance = 1e-5);

TABLE int lattice_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, lattice_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
TABLE float lattice_weights[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                                  1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

GPU_KERNEL void lattice_boltzmann(float *next, const float *cells, int n) {
    int x = (int)thread_x(), y = (int)thread_y();
    if (x >= n || y >= n) return;
    float flow[9], density = 0, u = 0, v = 0;
    for (int i = 0; i < 9; i++) {
        flow[i] = 2 + cells[(i * n + (y - lattice_y[i] + n) % n) * n + (x - lattice_x[i] + n) % n];
        density += flow[i];
        u += flow[i] * (float)lattice_x[i];
        v += flow[i] * (float)lattice_y[i];
    }
    u /= density;
    v /= density;
    for (int i = 0; i < 9; i++) {
        float along = u * (float)lattice_x[i] + v * (float)lattice_y[i];
        float rest = lattice_weights[i] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (u * u + v * v));
        next[(i * n + y) * n + x] = flow[i] + (rest - flow[i]) / 0.6f;
    }
}
WORKLOAD(lattice_boltzmann, 2048, PER_THREAD(FLOATS, 9), {PER_THREAD(FLOATS, 9)}, .is_square = true, .tolerance = 1e-5);

GPU_KERNEL void game_of_life(uint8_t *next, const uint8_t *cells, int n) {
    int x = (int)thread_x(), y = (int)thread_y();
    if (x >= n || y >= n) return;
    int neighbors = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dx || dy) neighbors += cells[(y + dy + n) % n * n + (x + dx + n) % n] & 1;
    next[y * n + x] = neighbors == 3 || (neighbors == 2 && cells[y * n + x] & 1);
}
WORKLOAD(game_of_life, 4096, PER_THREAD(BYTES, 1), {PER_THREAD(BYTES, 1)}, .is_square = true);

GPU_KERNEL void median_filter(uint8_t *result, const uint8_t *image, int n) {
    int x = (int)thread_x(), y = (int)thread_y();
    if (x >= n || y >= n) return;
    uint8_t window[9];
    for (int i = 0; i < 9; i++)
        window[i] = image[clamped(y + i / 3 - 1, 0, n - 1) * n + clamped(x + i % 3 - 1, 0, n - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++)
            if (window[j] < window[i]) {
                uint8_t kept = window[i];
                window[i] = window[j];
                window[j] = kept;
            }
    result[y * n + x] = window[4];
}
WORKLOAD(median_filter, 4096, PER_THREAD(BYTES, 1), {PER_THREAD(BYTES, 1)}, .is_square = true);

GPU_KERNEL void mandelbrot(int *counts, int n) {
    int column = (int)thread_x(), row = (int)thread_y();
    if (column >= n || row >= n) return;
    float cx = 3.0f * (float)column / (float)n - 2, cy = 3.0f * (float)row / (float)n - 1.5f, x = 0, y = 0;
    int count = 0;
    while (count < 256 && x * x + y * y < 4) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        count++;
    }
    counts[row * n + column] = count;
}
WORKLOAD(mandelbrot, 4096, PER_THREAD(WORDS, 1), .is_square = true, .outliers = 0.01);
