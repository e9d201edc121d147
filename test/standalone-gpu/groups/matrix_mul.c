#include "run.h"

static void check_shape(uint32_t rows, uint32_t inner, uint32_t columns) {
    float *a = any_floats(rows * inner), *b = any_floats(inner * columns);
    gpu_buffer *left = UPLOAD(a, rows * inner), *right = UPLOAD(b, inner * columns);
    gpu_buffer *plain_output = OUTPUT(float, rows *columns), *tiled_output = OUTPUT(float, rows *columns);
    gpu_dim3 extent = {columns, rows, 1};
    LAUNCH(multiply, covering(extent, (gpu_dim3){11, 7, 1}), left, right, plain_output, rows, inner, columns);
    LAUNCH(multiply_tiled, covering(extent, (gpu_dim3){16, 16, 1}), left, right, tiled_output, rows, inner, columns);
    const float *plain = download(plain_output), *tiled = download(tiled_output);
    for (size_t i = 0; i < rows * columns; i++) {
        float sum = 0;
        for (size_t k = 0; k < inner; k++) sum += a[i / columns * inner + k] * b[k * columns + i % columns];
        EXPECT_FLOAT(i, plain[i], sum);
        EXPECT_FLOAT(i, tiled[i], sum);
    }
}

void test_matrix_mul(void) {
    check_shape(1, 1, 1);
    check_shape(17, 19, 5);
    if (!run.small) check_shape(101, 131, 75);
}
