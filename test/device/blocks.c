// Indexes, shared memory and barriers.
#include "test/device/kernels/blocks.h"

#include "blocks.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

#include <stdio.h>

static void check_positions(const char *kernel) {
    const uint32_t grid[3] = {3, 2, 4}, block[3] = {5, 7, 2};
    enum { COUNT = 3 * 2 * 4 * 5 * 7 * 2 };
    gpu_buffer *buffer = zeroed(COUNT * sizeof(struct position));
    gpu_launch_config config = {.grid = {grid[0], grid[1], grid[2]}, .block = {block[0], block[1], block[2]}};
    RUN(kernel, config, buffer);
    const struct position *positions = download(buffer);
    for (uint32_t i = 0; i < COUNT; i++) {
        const struct position *got = &positions[i];
        for (uint32_t axis = 0, rest = i; axis < 3; axis++) {
            uint32_t extent = grid[axis] * block[axis], id = rest % extent;
            rest /= extent;
            EXPECT_EQUAL(got->thread[axis], id % block[axis], "%u", i);
            EXPECT_EQUAL(got->block[axis], id / block[axis], "%u", i);
            EXPECT_EQUAL(got->block_dim[axis], block[axis], "%u", i);
            EXPECT_EQUAL(got->grid_dim[axis], grid[axis], "%u", i);
            EXPECT_EQUAL(got->global_id[axis], id, "%u", i);
            EXPECT_EQUAL(got->global_dim[axis], extent, "%u", i);
        }
        EXPECT_EQUAL(got->flat_thread, got->thread[0] + 5 * got->thread[1] + 35 * got->thread[2], "%u", i);
        EXPECT_EQUAL(got->flat_dim, 70, "%u", i);
    }
}

START_TEST(every_thread_knows_its_position) {
    rig_start(_i, blocks_image());
    check_positions("locate");
    check_positions("locate_after_barrier");
}

START_TEST(each_block_of_a_long_grid_runs_once) {
    rig_start(_i, blocks_image());
    static const uint32_t counts[] = {65535, 65536, 1000003};
    for (size_t n = 0; n < COUNT_OF(counts); n++) {
        gpu_buffer *buffer = zeroed((counts[n] + 1) * sizeof(uint32_t));
        RUN("visit_blocks", shape(counts[n], 1), buffer);
        const uint32_t *visits = download(buffer);
        for (uint32_t i = 0; i <= counts[n]; i++) EXPECT_EQUAL(visits[i], i < counts[n] ? counts[n] : 0, "%u", i);
    }
}

START_TEST(the_global_index_passes_32_bits) {
    rig_start(_i, blocks_image());
    if (rig.device->kind == GPU_DEVICE_SOFTWARE) {
        report_skip("2^32 threads take too long on %s", rig.device->name);
        return;
    }
    enum { THREADS = 1024 };
    gpu_buffer *buffer = zeroed(THREADS * sizeof(uint64_t));
    RUN("last_block_ids", shape((1 << 22) + 1, THREADS), buffer);
    const uint64_t *ids = download(buffer);
    for (uint32_t i = 0; i < THREADS; i++) EXPECT_EQUAL(ids[i], (UINT64_C(1) << 32) + i, "%u", i);
}

START_TEST(a_5_gib_buffer_is_right_or_refused) {
    rig_start(_i, blocks_image());
    const size_t length = (size_t)5 << 28;
    gpu_buffer *buffer, *word;
    gpu_status status = GPU_BUFFER_ALLOC(rig.context, uint32_t, length, &buffer);
    if (length * sizeof(uint32_t) > rig.device->max_buffer_size) {
        char limit[32];
        snprintf(limit, sizeof limit, "%" PRIu64, rig.device->max_buffer_size);
        ck_assert_int_ne(status, GPU_SUCCESS);
        EXPECT_TEXT(gpu_error_message(), limit);
        return;
    }
    if (status == GPU_ERROR_OUT_OF_MEMORY) {
        report_skip("%s", gpu_error_message());
        return;
    }
    REQUIRE_OK(status);
    const uint64_t indexes[] = {0, (1 << 29) - 1, 1 << 29, (1 << 30) - 1, 1 << 30, length - 1};
    RUN("mark", shape(1, COUNT_OF(indexes)), buffer, upload(indexes, sizeof indexes));
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        REQUIRE_OK(gpu_buffer_view(buffer, indexes[i], 1, &word));
        EXPECT_EQUAL(*(uint32_t *)download(word), i + 1, "word %" PRIu64, indexes[i]);
    }
}

START_TEST(each_block_has_its_own_shared_memory) {
    rig_start(_i, blocks_image());
    enum { BLOCKS = 57, COUNT = BLOCKS * TILE_SIZE };
    uint32_t *input = scratch(COUNT * sizeof *input);
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) input[i] = (uint32_t)random_next(&seed);
    gpu_buffer *buffer = upload(input, COUNT * sizeof *input);
    RUN("reverse_tiles", shape(BLOCKS, TILE_SIZE), buffer);
    const uint32_t *output = download(buffer);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t mirror = TILE_SIZE - 1 - i % TILE_SIZE;
        EXPECT_EQUAL(output[i], input[i - i % TILE_SIZE + mirror] + mirror, "%u", i);
    }
    ck_assert_int_eq(gpu_module_launch(rig.module, "reverse_tiles", shape(1, 64), GPU_ARGS(buffer)),
                     GPU_ERROR_INVALID_VALUE);
}

START_TEST(static_and_dynamic_shared_memory_reach_the_limit_together) {
    rig_start(_i, blocks_image());
    const uint32_t fixed = STATIC_WORDS * sizeof(uint32_t), limit = rig.device->max_shared_size;
    const uint32_t totals[] = {fixed, fixed + 12, 47 << 10, 48 << 10, (48 << 10) + 4, limit, 20 << 10};
    gpu_launch_config config = shape(3, 96);
    for (size_t n = 0; n < COUNT_OF(totals); n++) {
        if (totals[n] > limit) continue;
        config.dynamic_shared_size = totals[n] - fixed;
        gpu_buffer *buffer = zeroed(3 * sizeof(uint32_t));
        RUN("fill_shared", config, buffer);
        uint32_t sum = 0, *results = download(buffer);
        for (uint32_t i = 0; i < STATIC_WORDS; i++) sum += 7 * i;
        for (uint32_t i = 0; i < config.dynamic_shared_size / sizeof(uint32_t); i++) sum += i * i;
        EXPECT_EQUAL(results[0], config.grid.x * sum, "%u bytes", totals[n]);
        EXPECT_EQUAL(results[1], config.dynamic_shared_size, "%u bytes", totals[n]);
        EXPECT_EQUAL(results[2], 0, "%u bytes", totals[n]);
    }
    config.dynamic_shared_size = limit - fixed + 1;
    ck_assert_int_eq(gpu_module_launch(rig.module, "fill_shared", config, GPU_ARGS(zeroed(12))),
                     GPU_ERROR_INVALID_VALUE);
    EXPECT_TEXT(gpu_error_message(), "shared memory");
}

START_TEST(a_barrier_does_not_wait_for_threads_that_returned) {
    rig_start(_i, blocks_image());
    enum { THREADS = 256, ROUNDS = 6 };
    uint32_t rounds[THREADS], counts[ROUNDS] = {0};
    uint64_t seed = 2;
    for (uint32_t i = 0; i < THREADS; i++) {
        // Whole warps leave at once, at the start and later, and so do single lanes.
        rounds[i] = i < 64 ? 0 : i < 128 ? 2 : (uint32_t)random_below(&seed, ROUNDS + 1);
        for (uint32_t round = 0; round < rounds[i]; round++) counts[round]++;
    }
    gpu_buffer *buffer = zeroed(sizeof rounds);
    RUN("leave_early", shape(1, THREADS), upload(rounds, sizeof rounds), zeroed(sizeof counts), buffer);
    const uint32_t *totals = download(buffer);
    for (uint32_t i = 0; i < THREADS; i++) {
        uint32_t total = 0;
        for (uint32_t round = 0; round < rounds[i]; round++) total += counts[round];
        EXPECT_EQUAL(totals[i], total, "%u", i);
    }
}

START_TEST(a_barrier_orders_global_memory) {
    rig_start(_i, blocks_image());
    enum { THREADS = 100, ROUNDS = 10000 };
    uint32_t cells[THREADS] = {1}, next[THREADS];
    gpu_buffer *buffer = upload(cells, sizeof cells);
    RUN("pass_through_global", shape(1, THREADS), buffer, ROUNDS);
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < THREADS; i++) next[i] = cells[(i + 37) % THREADS] * 3 + i;
        memcpy(cells, next, sizeof cells);
    }
    ck_assert_mem_eq(download(buffer), cells, sizeof cells);
}

START_TEST(identical_kernels_both_run_and_globals_last) {
    rig_start(_i, blocks_image());
    gpu_buffer *total = zeroed(4), *step = upload(&(uint32_t){5}, 4), *global;
    RUN("add_first", shape(1, 1), total, step);
    RUN("add_second", shape(1, 1), total, step);
    ck_assert_uint_eq(*(uint32_t *)download(total), 105 + 106);
    REQUIRE_OK(gpu_module_global(rig.module, "launch_count", &global));
    ck_assert_uint_eq(*(uint32_t *)download(global), 102);
}

START_TEST(a_launch_on_a_new_stream_sees_the_upload_before_it) {
    rig_start(_i, blocks_image());
    enum { ROUNDS = 10000 };
    gpu_buffer *total = zeroed(4), *step = zeroed(4);
    gpu_launch_config config = shape(1, 1);
    uint32_t wanted = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t value = round * round;
        REQUIRE_OK(gpu_stream_create(rig.context, &config.stream));
        REQUIRE_OK(gpu_buffer_copy_from_host(step, &value, sizeof value));
        REQUIRE_OK(gpu_module_launch(rig.module, "add_first", config, GPU_ARGS(total, step)));
        gpu_stream_destroy(config.stream);
        wanted += value + 100 + round;
    }
    ck_assert_uint_eq(*(uint32_t *)download(total), wanted);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_warp_test(tests, every_thread_knows_its_position);
    add_device_test(tests, each_block_of_a_long_grid_runs_once);
    add_device_test(tests, the_global_index_passes_32_bits);
    add_device_test(tests, a_5_gib_buffer_is_right_or_refused);
    add_warp_test(tests, each_block_has_its_own_shared_memory);
    add_device_test(tests, static_and_dynamic_shared_memory_reach_the_limit_together);
    add_warp_test(tests, a_barrier_does_not_wait_for_threads_that_returned);
    add_device_test(tests, a_barrier_orders_global_memory);
    add_device_test(tests, identical_kernels_both_run_and_globals_last);
    add_device_test(tests, a_launch_on_a_new_stream_sees_the_upload_before_it);
}
