#include "run.h"

static float *diffused(const float *before, gpu_dim3 box) {
    size_t plane = (size_t)box.x * box.y;
    float *after = memcpy(HOST(float, plane *box.z), before, plane * box.z * sizeof *before);
    for (size_t z = 1; z + 1 < box.z; z++)
        for (size_t y = 1; y + 1 < box.y; y++)
            for (size_t x = 1, i = z * plane + y * box.x + x; x + 1 < box.x; x++, i++)
                after[i] = (before[i] + before[i - 1] + before[i + 1] + before[i - box.x] + before[i + box.x] +
                            before[i - plane] + before[i + plane]) /
                           7;
    return after;
}

static void check_box(gpu_dim3 box, uint32_t steps) {
    uint32_t count = box.x * box.y * box.z;
    float *wanted = any_floats(count);
    gpu_buffer *buffers[] = {UPLOAD(wanted, count), OUTPUT(float, count)};
    for (uint32_t step = 0; step < steps; step++) {
        LAUNCH(diffuse, covering(box, (gpu_dim3){8, 4, 3}), buffers[step % 2], buffers[1 - step % 2], box.x, box.y,
               box.z);
        wanted = diffused(wanted, box);
    }
    const float *cells = download(buffers[steps % 2]);
    for (size_t i = 0; i < count; i++) EXPECT_FLOAT(i, cells[i], wanted[i]);
}

static void check_rings(uint32_t rings, uint32_t steps) {
    enum { SIZE = 131 };
    uint32_t *wanted = any_bytes(rings * SIZE * sizeof *wanted), before[SIZE];
    gpu_buffer *buffer = UPLOAD(wanted, rings * SIZE);
    LAUNCH(mix_rings, blocks_of(rings, SIZE), buffer, steps);
    for (uint32_t *ring = wanted; ring < wanted + rings * SIZE; ring += SIZE) {
        for (uint32_t step = 0; step < steps; step++) {
            memcpy(before, ring, sizeof before);
            for (size_t i = 0; i < SIZE; i++)
                ring[i] = 3 * before[i ? i - 1 : SIZE - 1] + (before[i] ^ before[i + 1 < SIZE ? i + 1 : 0] >> 1);
        }
    }
    const uint32_t *cells = download(buffer);
    for (size_t i = 0; i < rings * SIZE; i++) EXPECT_EQUAL(i, cells[i], wanted[i]);
}

void test_stencil(void) {
    check_box(run.small ? (gpu_dim3){9, 5, 4} : (gpu_dim3){37, 29, 23}, scaled(7, 2));
    check_rings(scaled(3, 1), scaled(300, 4));
}
