#include "run.h"

static void check_blocks(const int32_t *values, uint32_t count, uint32_t block_size) {
    gpu_launch_config config = gpu_launch_linear(count, block_size);
    config.dynamic_shared_size = block_size * sizeof(int64_t);
    gpu_buffer *output = OUTPUT(int64_t, config.grid.x);
    LAUNCH(sum_blocks, config, UPLOAD(values, count), output);
    int64_t *sums = download(output), *wanted = HOST(int64_t, config.grid.x);
    for (size_t i = 0; i < count; i++) wanted[i / block_size] += values[i];
    for (size_t block = 0; block < config.grid.x; block++) EXPECT_EQUAL(block, sums[block], wanted[block]);
}

static void check_warps(const int32_t *values, uint32_t count, uint32_t block_size) {
    uint32_t wanted_sum = 0;
    int32_t wanted_least = INT32_MAX, wanted_most = INT32_MIN;
    gpu_buffer *sum = ZEROS(uint32_t, 1), *least = UPLOAD(&wanted_least, 1), *most = UPLOAD(&wanted_most, 1);
    LAUNCH(reduce_warps, gpu_launch_linear(count, block_size), UPLOAD(values, count), sum, least, most);
    for (size_t i = 0; i < count; i++) {
        wanted_sum += (uint32_t)values[i];
        if (values[i] < wanted_least) wanted_least = values[i];
        if (values[i] > wanted_most) wanted_most = values[i];
    }
    EXPECT_EQUAL(block_size, *(uint32_t *)download(sum), wanted_sum);
    EXPECT_EQUAL(block_size, *(int32_t *)download(least), wanted_least);
    EXPECT_EQUAL(block_size, *(int32_t *)download(most), wanted_most);
}

void test_reduce(void) {
    const uint32_t block_sizes[] = {1, 31, 33, 45, 129, 159, 180, 256};
    for (size_t b = 0; b < COUNT_OF(block_sizes); b++) {
        uint32_t count = block_sizes[b] * scaled(50, 1) + 17;
        // Values of one sign show a missing lane that was read as zero.
        int32_t *values = HOST(int32_t, count), sign = b % 2 ? 1 : -1;
        for (size_t i = 0; i < count; i++) values[i] = sign * (int32_t)(1 + any_below(INT32_MAX));
        check_blocks(values, count, block_sizes[b]);
        check_warps(values, count, block_sizes[b]);
    }
}
