// Arithmetic on 16-bit and 8-bit numbers.
#include "workload.h"

#include <gpu/half.h>
#include <math.h>

GPU_KERNEL void half_gelu(gpu_half *results, const gpu_half *values, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    float x = 4 * gpu_half_to_float(values[id]);
    results[id] = gpu_half_from_float(0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x))));
}
WORKLOAD(half_gelu, 1 << 25, PER_THREAD(HALVES, 1), {PER_THREAD(HALVES, 1)}, .tolerance = 1e-3);

/// A warp for each row of 1,024, in a loop so that any width of warp will do.
GPU_KERNEL void half_matvec(float *results, const gpu_half *weights, const gpu_half *vector, uint32_t n) {
    for (uint32_t row = thread_x() / gpu_warp_size(); row < n / LANES; row += n / gpu_warp_size()) {
        float sum = 0;
        for (uint32_t i = gpu_lane_id(); i < 1024; i += gpu_warp_size())
            sum += gpu_half_to_float(weights[row * 1024 + i]) * gpu_half_to_float(vector[i]);
        sum = gpu_warp_reduce_sum(sum);
        if (gpu_lane_id() == 0) results[row] = sum;
    }
}
WORKLOAD(half_matvec, 1 << 22, PER_GROUP(FLOATS, 1, LANES), {PER_GROUP(HALVES, 1024, LANES), IN_ALL(HALVES, 1024)},
         .tolerance = 1e-4);

GPU_KERNEL void float16_filter(_Float16 *results, const _Float16 *signal, const _Float16 *taps, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    _Float16 sum = 0;
    for (int i = 0; i < 16; i++) sum += signal[id + i] * taps[i];
    results[id] = sum;
}
WORKLOAD(float16_filter, 1 << 24, PER_THREAD(HALVES, 1), {PADDED(HALVES, 1, 16), IN_ALL(HALVES, 16)},
         .tolerance = 2e-2);

GPU_KERNEL void bfloat16_rms_norm(gpu_bfloat16 *results, const gpu_bfloat16 *values, const gpu_bfloat16 *gains,
                                  uint32_t n) {
    for (uint32_t row = thread_x() / gpu_warp_size(); row < n / LANES; row += n / gpu_warp_size()) {
        float squares = 0;
        for (uint32_t i = gpu_lane_id(); i < 768; i += gpu_warp_size()) {
            float x = gpu_bfloat16_to_float(values[row * 768 + i]);
            squares += x * x;
        }
        float scale = 1 / sqrtf(gpu_warp_reduce_sum(squares) / 768 + 1e-5f);
        for (uint32_t i = gpu_lane_id(); i < 768; i += gpu_warp_size()) {
            float x = gpu_bfloat16_to_float(values[row * 768 + i]);
            results[row * 768 + i] = gpu_bfloat16_from_float(x * scale * gpu_bfloat16_to_float(gains[i]));
        }
    }
}
WORKLOAD(bfloat16_rms_norm, 1 << 21, PER_GROUP(BFLOATS, 768, LANES),
         {PER_GROUP(BFLOATS, 768, LANES), IN_ALL(BFLOATS, 768)}, .tolerance = 8e-3);

GPU_KERNEL void int8_matmul(int *c, const int8_t *a, const int8_t *b_transposed, int n) {
    int column = (int)thread_x(), row = (int)thread_y();
    if (row >= n || column >= n) return;
    int sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b_transposed[column * n + k];
    c[row * n + column] = sum;
}
WORKLOAD(int8_matmul, 640, PER_THREAD(WORDS, 1), {PER_THREAD(BYTES, 1), PER_THREAD(BYTES, 1)}, .is_square = true);

/// 32 weights of four bits with one scale, times 32 bytes.
GPU_KERNEL void quantized_dot(float *results, const uint8_t *weights, const gpu_half *scales, const int8_t *vector,
                              int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    const int8_t *part = vector + id % 4 * 32;
    int sum = 0;
    for (int i = 0; i < 16; i++) {
        uint8_t pair = weights[id * 16 + i];
        sum += ((pair & 15) - 8) * part[2 * i] + ((pair >> 4) - 8) * part[2 * i + 1];
    }
    results[id] = (float)sum * gpu_half_to_float(scales[id]);
}
WORKLOAD(quantized_dot, 1 << 23, PER_THREAD(FLOATS, 1),
         {PER_THREAD(BYTES, 16), PER_THREAD(HALVES, 1), IN_ALL(BYTES, 128)});

GPU_KERNEL void fixed_point_filter(int16_t *results, const int16_t *samples, const int16_t *taps, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    int sum = 0;
    for (int i = 0; i < 32; i++) sum += samples[id + i] * taps[i] >> 8;
    results[id] = (int16_t)clamped(sum >> 8, INT16_MIN, INT16_MAX);
}
WORKLOAD(fixed_point_filter, 1 << 23, PER_THREAD(SHORTS, 1), {PADDED(SHORTS, 1, 32), IN_ALL(SHORTS, 32)});

typedef struct {
    uint8_t red, green, blue, alpha;
} pixel;

GPU_KERNEL void alpha_blend(pixel *results, const pixel *fronts, const pixel *backs, int n) {
    int id = (int)thread_x();
    if (id >= n) return;
    pixel front = fronts[id], back = backs[id], mixed;
    int rest = 255 - front.alpha;
    mixed.red = (uint8_t)((front.red * front.alpha + back.red * rest) / 255);
    mixed.green = (uint8_t)((front.green * front.alpha + back.green * rest) / 255);
    mixed.blue = (uint8_t)((front.blue * front.alpha + back.blue * rest) / 255);
    mixed.alpha = (uint8_t)(front.alpha + back.alpha * rest / 255);
    results[id] = mixed;
}
WORKLOAD(alpha_blend, 1 << 24, PER_THREAD(BYTES, 4), {PER_THREAD(BYTES, 4), PER_THREAD(BYTES, 4)});

GPU_KERNEL void shared_blur(uint8_t *result, const uint8_t *image, int n) {
    GPU_SHARED uint8_t tile[TILE + 4][TILE + 4];
    int x = (int)gpu_thread_idx(GPU_X), y = (int)gpu_thread_idx(GPU_Y);
    int left = (int)gpu_block_idx(GPU_X) * TILE, top = (int)gpu_block_idx(GPU_Y) * TILE;
    for (int j = y; j < TILE + 4; j += TILE)
        for (int i = x; i < TILE + 4; i += TILE)
            tile[j][i] = image[clamped(top + j - 2, 0, n - 1) * n + clamped(left + i - 2, 0, n - 1)];
    gpu_sync_threads();
    int sum = 0;
    for (int j = 0; j < 5; j++)
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a block is TILE by TILE.
        for (int i = 0; i < 5; i++) sum += tile[y + j][x + i];
    result[(top + y) * n + left + x] = (uint8_t)(sum / 25);
}
WORKLOAD(shared_blur, 4096, PER_THREAD(BYTES, 1), {PER_THREAD(BYTES, 1)}, .is_square = true);
