#include "run.h"

void test_vector_add(void) {
    const uint32_t counts[] = {1, 255, 257, scaled(100003, 601)};
    const float scale = 1.0f / 3; // Its products are inexact, so a fused multiply-add would show.
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        uint32_t count = counts[c];
        float *a = any_floats(count), *b = any_floats(count);
        gpu_buffer *x = UPLOAD(a, count), *y = UPLOAD(b, count), *output = OUTPUT(float, count);
        LAUNCH(add, gpu_launch_linear(count, 256), x, y, output, count);
        LAUNCH(scale_and_add, blocks_of(3, 96), scale, x, y);
        const float *sums = download(output), *scaled_sums = download(y);
        for (size_t i = 0; i < count; i++) {
            EXPECT_FLOAT(i, sums[i], a[i] + b[i]);
            EXPECT_FLOAT(i, scaled_sums[i], b[i] + scale * a[i]);
        }
    }
}
