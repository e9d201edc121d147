#include "kernels/convolution.h"
#include "run.h"

static gpu_launch_config tiles(uint32_t width, uint32_t height) {
    return covering((gpu_dim3){width, height, 1}, (gpu_dim3){TILE, TILE, 1});
}

static void check_filter(uint32_t width, uint32_t height) {
    uint32_t count = width * height, padded_width = width + 2 * RADIUS;
    float *image = any_floats(count), *padded = HOST(float, padded_width *(height + 2 * RADIUS));
    for (size_t i = 0; i < count; i++) padded[(i / width + RADIUS) * padded_width + i % width + RADIUS] = image[i];
    struct filter filter;
    memcpy(&filter, any_floats(TAPS * TAPS), sizeof filter);
    gpu_buffer *output = OUTPUT(float, count);
    LAUNCH(convolve, tiles(width, height), UPLOAD(image, count), output, GPU_VALUE(filter), (int)width, (int)height);
    const float *filtered = download(output);
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
        for (size_t y = 0; y < TAPS; y++)
            for (size_t x = 0; x < TAPS; x++)
                sum += filter.weights[y][x] * padded[(i / width + y) * padded_width + i % width + x];
        EXPECT_FLOAT(i, filtered[i], sum);
    }
}

static void check_transpose(uint32_t width, uint32_t height) {
    uint32_t count = width * height;
    uint16_t *image = any_bytes(count * sizeof *image);
    gpu_buffer *output = OUTPUT(uint16_t, count);
    LAUNCH(transpose, tiles(width, height), UPLOAD(image, count), output, width, height);
    const uint16_t *transposed = download(output);
    for (size_t i = 0; i < count; i++) EXPECT_EQUAL(i, transposed[i % width * height + i / width], image[i]);
}

static void check_scan(uint32_t count) {
    uint32_t *values = any_bytes(count * sizeof *values), sum = 0;
    gpu_buffer *buffer = UPLOAD(values, count);
    LAUNCH(scan_blocks, gpu_launch_linear(count, SCAN_BLOCK), buffer);
    const uint32_t *sums = download(buffer);
    for (size_t i = 0; i < count; i++) {
        sum = values[i] + (i % SCAN_BLOCK ? sum : 0);
        EXPECT_EQUAL(i, sums[i], sum);
    }
}

void test_convolution(void) {
    check_filter(scaled(203, 19), scaled(117, 7));
    check_transpose(scaled(203, 19), scaled(117, 21));
    check_scan(scaled(20011, 311));
}
