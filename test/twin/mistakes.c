// The mistakes that only the twin finds: divergence, races and unwritten shared memory.
#include "test/twin/kernels/mistakes.h"

#include "divergence.gpu.h"
#include "races.gpu.h"
#include "test/device/rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 5, THREADS = 150 };

static void check_both_lines(gpu_failure failure, gpu_failure_kind kind, uint32_t line, uint32_t other_line) {
    char other[32];
    const char *file = kind == GPU_FAILURE_RACE ? "races.c" : "divergence.c";
    snprintf(other, sizeof other, "%s:%u", file, other_line);
    EXPECT_FAILURE(failure, kind, file, line);
    EXPECT_TEXT(failure.message, other);
}

START_TEST(divergence_names_both_lines_and_ends_only_its_block) {
    rig_start(_i, divergence_image());
    static const uint32_t lines[][2] = {[TWO_BARRIERS] = {101, 100},
                                        [TWO_WARP_CALLS] = {103, 102},
                                        [WARP_CALL_AND_BARRIER] = {104, 106},
                                        [VOTE_AND_SHUFFLE] = {105, 105}};
    for (uint32_t split = 0; split < NO_SPLIT; split++) {
        gpu_buffer *finished = zeroed(4);
        gpu_failure failure = FAIL("diverge", shape(BLOCKS, THREADS), split, 67, finished);
        check_both_lines(failure, GPU_FAILURE_DIVERGENCE, lines[split][0], lines[split][1]);
        ck_assert(failure.block.x == 2 && failure.thread.x == 67);
        ck_assert_uint_eq(*(uint32_t *)download(finished), (BLOCKS - 1) * THREADS);

        RUN("diverge", shape(BLOCKS, THREADS), split, THREADS, finished);
        ck_assert_uint_eq(*(uint32_t *)download(finished), (2 * BLOCKS - 1) * THREADS);
    }
}

START_TEST(whole_warps_may_differ_in_warp_calls_but_not_in_barriers) {
    rig_start(_i, divergence_image());
    gpu_buffer *finished = zeroed(4);
    RUN("diverge", shape(BLOCKS, THREADS), TWO_WARP_CALLS, rig.width, finished);
    RUN("diverge", shape(BLOCKS, THREADS), WARP_CALL_AND_BARRIER, rig.width, finished);
    ck_assert_uint_eq(*(uint32_t *)download(finished), 2 * BLOCKS * THREADS);
    gpu_failure failure = FAIL("diverge", shape(BLOCKS, THREADS), TWO_BARRIERS, rig.width, finished);
    check_both_lines(failure, GPU_FAILURE_DIVERGENCE, 101, 100);
}

static bool conflict(enum use first, enum use second) {
    if (first == ADD_ATOMICALLY || second == ADD_ATOMICALLY) return false;
    return (first == READ) != (second == READ) || (first == second && first != READ);
}

static void check_sharing(gpu_launch_config config, uint32_t first, uint32_t between, uint32_t second, uint32_t rival) {
    gpu_buffer *results = zeroed(sizeof(uint32_t[THREADS]));
    bool ordered = rival == 0 || between == BARRIER || (between == WARP_BARRIER && rival < rig.width);
    if (ordered || !conflict(first, second)) {
        RUN("share", config, results, first, between, second, rival, (bool)false);
        return;
    }
    gpu_failure failure = FAIL("share", config, results, first, between, second, rival, (bool)false);
    check_both_lines(failure, GPU_FAILURE_RACE, 200 + second, 200 + first);
    ck_assert_uint_eq(failure.thread.x, rival);
    EXPECT_TEXT(failure.message, "thread (0, 0, 0)");
    EXPECT_TEXT(failure.message, config.dynamic_shared_size ? "gpu_dynamic_shared" : "cells");
}

START_TEST(races_are_reported_and_nothing_else_is) {
    rig_start(_i, races_image());
    const uint32_t rivals[] = {0, rig.width - 1, rig.width};
    gpu_launch_config config = shape(1, THREADS);
    for (; config.dynamic_shared_size <= 4; config.dynamic_shared_size += 4)
        for (uint32_t first = READ; first <= ADD_ATOMICALLY; first++)
            for (uint32_t second = READ; second <= ADD_ATOMICALLY; second++)
                for (uint32_t between = NOTHING; between <= WARP_BARRIER; between++)
                    for (size_t i = 0; i < COUNT_OF(rivals); i++)
                        check_sharing(config, first, between, second, rivals[i]);
}

START_TEST(later_reads_do_not_hide_another_warps) {
    rig_start(_i, races_image());
    gpu_buffer *results = zeroed(sizeof(uint32_t[THREADS]));
    gpu_failure failure = FAIL("share", shape(1, THREADS), results, READ, WARP_BARRIER, WRITE, rig.width, (bool)true);
    check_both_lines(failure, GPU_FAILURE_RACE, 201, 200);
    RUN("share", shape(1, THREADS), results, READ, WARP_BARRIER, WRITE, 1, (bool)true);
}

START_TEST(a_kernel_with_no_barrier_is_watched_too) {
    rig_start(_i, races_image());
    gpu_launch_config config = {.grid = {1, 1, 1}, .block = {8, 8, 1}};
    gpu_failure failure = FAIL("forget_barrier", config, zeroed(sizeof(uint32_t[64])));
    check_both_lines(failure, GPU_FAILURE_RACE, 300, 301);
    EXPECT_TEXT(failure.message, "thread (0, 1, 0) writes byte 32 of ");
    EXPECT_TEXT(failure.message, "tile, which thread (1, 0, 0) read");
}

START_TEST(a_lock_orders_its_holders) {
    rig_start(_i, races_image());
    gpu_buffer *total = zeroed(4);
    RUN("count_under_a_lock", shape(1, THREADS), total);
    ck_assert_uint_eq(*(uint32_t *)download(total), THREADS);
}

START_TEST(shared_memory_starts_poisoned_in_every_block) {
    rig_start(_i, races_image());
    enum { COUNT = 2 * 40 * 32 };
    gpu_launch_config config = shape(40, 32);
    config.dynamic_shared_size = sizeof(float[32]);
    gpu_buffer *buffer = zeroed(sizeof(float[COUNT]));
    RUN("read_unwritten", config, buffer);
    const float *results = download(buffer);
    for (int i = 0; i < COUNT; i++) EXPECT_EQUAL(isnan(results[i]) != 0, true, "%d", i);
}

void add_tests(TCase *tests) {
    setenv("CGPU_BACKEND", "cpu", true);
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_warp_test(tests, divergence_names_both_lines_and_ends_only_its_block);
    add_warp_test(tests, whole_warps_may_differ_in_warp_calls_but_not_in_barriers);
    add_warp_test(tests, races_are_reported_and_nothing_else_is);
    add_warp_test(tests, later_reads_do_not_hide_another_warps);
    add_device_test(tests, a_kernel_with_no_barrier_is_watched_too);
    add_device_test(tests, a_lock_orders_its_holders);
    add_device_test(tests, shared_memory_starts_poisoned_in_every_block);
}
