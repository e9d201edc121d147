// A failed check says where, and leaves the context usable.
#include "test/device/kernels/failures.h"

#include "asserts_O0.gpu.h"
#include "asserts_O1.gpu.h"
#include "asserts_O2.gpu.h"
#include "asserts_O3.gpu.h"
#include "checked.gpu.h"
#include "failures.gpu.h"
#include "test/device/rig.h"

START_TEST(each_way_to_stop_is_reported_and_the_next_kernel_runs) {
    rig_start(_i, failures_image());
    static const struct {
        gpu_failure_kind kind;
        uint32_t line;
        const char *report;
    } ways[] = {
        [BY_ASSERT] = {GPU_FAILURE_ASSERT, 100, "failures.c:100: assertion failed: id < first"},
        [BY_PANIC] = {GPU_FAILURE_PANIC, 101, "failures.c:101: panic: no way on"},
        [BY_UNREACHABLE] = {GPU_FAILURE_UNREACHABLE, 102, "failures.c:102: reached unreachable code"},
        [BY_ABORT] = {GPU_FAILURE_ABORT, 0, "aborted"},
        [BY_EXIT] = {GPU_FAILURE_EXIT, 0, "exited with status -42"},
    };
    enum { COUNT = 3 * 2 * 10 * 5 };
    const gpu_launch_config config = {.grid = {3, 2, 1}, .block = {10, 5, 1}};
    gpu_buffer *survivors = zeroed(4);
    for (uint32_t way = 0; way < COUNT_OF(ways); way++) {
        gpu_failure failure = FAIL("stop", config, way, COUNT - 1, survivors);
        ck_assert_int_eq(failure.kind, ways[way].kind);
        if (ways[way].line) EXPECT_FAILURE(failure, ways[way].kind, "failures.c", ways[way].line);
        ck_assert_int_eq(failure.exit_status, way == BY_EXIT ? -42 : 0);
        ck_assert_uint_eq(failure.thread_count, 1);
        const char *report = take_output(GPU_STDERR);
        if (way != BY_EXIT || *report) EXPECT_TEXT(report, ways[way].report);
        ck_assert(failure.block.x == 2 && failure.block.y == 1 && failure.thread.x == 9 && failure.thread.y == 4);

        REQUIRE_OK(gpu_buffer_zero(survivors));
        RUN("stop", config, way, COUNT, survivors);
        ck_assert_uint_eq(*(uint32_t *)download(survivors), COUNT);
    }
}

START_TEST(failing_threads_are_counted) {
    rig_start(_i, failures_image());
    gpu_failure failure = FAIL("stop", shape(10, 64), BY_ASSERT, 128, zeroed(4));
    ck_assert(failure.thread_count > 1 && failure.thread_count <= 8 * 64);
    ck_assert_uint_ge(failure.block.x, 2);
}

START_TEST(exit_with_status_0_is_no_failure) {
    rig_start(_i, failures_image());
    gpu_buffer *survivors = zeroed(4);
    RUN("stop", shape(3, 64), BY_EXIT_0, 0, survivors);
    ck_assert_uint_eq(*(uint32_t *)download(survivors), 0);
}

START_TEST(a_full_print_buffer_does_not_hide_a_failure) {
    rig_start(_i, failures_image());
    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_PRINT_BUFFER_SIZE, 64));
    gpu_failure failure = FAIL("flood_then_fail", shape(1, 1), 100);
    EXPECT_FAILURE(failure, GPU_FAILURE_ASSERT, "failures.c", 200);
    EXPECT_TEXT(take_output(GPU_STDOUT), "0\n1\n");
}

static void check_asserts_among_barriers(const char *kernel) {
    enum { THREADS = 256, CULPRIT = 131 };
    static const uint32_t lines[] = {[BEFORE_BARRIER] = 200, [IN_LOOP] = 204, [IN_CALLEE] = 100};
    uint32_t wanted[THREADS], cells[THREADS];
    gpu_buffer *results = zeroed(sizeof wanted);
    for (uint32_t place = 0; place < NOWHERE; place++) {
        gpu_failure failure = FAIL(kernel, shape(1, THREADS), results, place, CULPRIT);
        EXPECT_FAILURE(failure, GPU_FAILURE_ASSERT, "asserts.c", lines[place]);
        ck_assert(failure.thread.x == CULPRIT && failure.thread_count == 1);
    }
    RUN(kernel, shape(1, THREADS), results, NOWHERE, CULPRIT);
    for (uint32_t i = 0; i < THREADS; i++) wanted[i] = i;
    for (uint32_t round = 0; round < 4; round++) {
        memcpy(cells, wanted, sizeof cells);
        for (uint32_t i = 0; i < THREADS; i++) wanted[i] = cells[(i + 77) % THREADS] * 3 + round;
    }
    ck_assert_mem_eq(download(results), wanted, sizeof wanted);
}

START_TEST(asserts_among_barriers_at_every_optimization_level) {
    const gpu_image images[] = {asserts_O0_image(), asserts_O1_image(), asserts_O2_image(), asserts_O3_image()};
    const char *const kernels[] = {"asserts_O0", "asserts_O1", "asserts_O2", "asserts_O3"};
    rig_start(_i, images[0]);
    for (size_t level = 0; level < COUNT_OF(images); level++) {
        if (level > 0) REQUIRE_OK(gpu_module_load(rig.context, images[level], NULL, &rig.module));
        check_asserts_among_barriers(kernels[level]);
    }
}

static void check_bounds(gpu_failure failure, uint32_t line, uint64_t index, uint64_t length) {
    EXPECT_FAILURE(failure, GPU_FAILURE_BOUNDS, "failures.c", line);
    ck_assert_uint_eq(failure.index, index);
    ck_assert_uint_eq(failure.length, length);
}

START_TEST(slices_check_indexes_and_parts) {
    rig_start(_i, failures_image());
    const int32_t input[] = {10, 11, 12, 13, 14, 15, 16, 17, 18, 19};
    gpu_buffer *from = upload(input, sizeof input), *to = zeroed(5 * sizeof(int32_t)), *roomy = zeroed(sizeof input);
    RUN("copy_part", shape(1, 5), to, from, (size_t)5, (size_t)5);
    ck_assert_mem_eq(download(to), input + 5, 5 * sizeof(int32_t));

    check_bounds(FAIL("copy_part", shape(1, 1), to, from, (size_t)6, (size_t)5), 400, 11, 10);
    check_bounds(FAIL("copy_part", shape(1, 1), to, from, SIZE_MAX, (size_t)2), 400, SIZE_MAX, 10);
    check_bounds(FAIL("copy_part", shape(1, 4), to, from, (size_t)1, (size_t)3), 300, 3, 3);
    check_bounds(FAIL("copy_part", shape(1, 7), roomy, from, (size_t)0, (size_t)10), 401, 6, 6);
    take_output(GPU_STDERR);
    check_bounds(FAIL("copy_part", shape(2, 3), to, from, (size_t)0, (size_t)10), 402, 5, 5);
    const char *report = take_output(GPU_STDERR);
    EXPECT_TEXT(report, "failures.c:402: out of bounds: index 5, length 5");
    EXPECT_TEXT(report, "block (1, 0, 0), thread (2, 0, 0)");
}

START_TEST(checked_builds_catch_undefined_behaviour) {
    rig_start(_i, checked_image());
    // Each fault is one step from a case that must pass.
    static const struct {
        enum check check;
        int32_t a, b;
        gpu_failure_kind kind;
        int32_t result;
    } cases[] = {
        {ARRAY_BOUNDS, 39, 3, GPU_FAILURE_NONE, 3},
        {ARRAY_BOUNDS, 40, 3, GPU_FAILURE_BOUNDS, 0},
        {ARRAY_BOUNDS, -1, 3, GPU_FAILURE_BOUNDS, 0},
        {ADDITION, INT32_MAX - 1, 1, GPU_FAILURE_NONE, INT32_MAX},
        {ADDITION, INT32_MAX, 1, GPU_FAILURE_OVERFLOW, 0},
        {DIVISION, 7, -1, GPU_FAILURE_NONE, -7},
        {DIVISION, 7, 0, GPU_FAILURE_DIVISION_BY_ZERO, 0},
        {DIVISION, INT32_MIN, -1, GPU_FAILURE_OVERFLOW, 0},
        {SHIFT, 1, 30, GPU_FAILURE_NONE, 1 << 30},
        {SHIFT, 1, 32, GPU_FAILURE_SHIFT, 0},
        {SHIFT, 1, -1, GPU_FAILURE_SHIFT, 0},
        {NULL_POINTER, 0, 0, GPU_FAILURE_NULL_POINTER, 0},
        {UNREACHABLE, 0, 0, GPU_FAILURE_UNREACHABLE, 0},
    };
    gpu_buffer *result = zeroed(4), *null = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t check = cases[i].check;
        if (cases[i].kind == GPU_FAILURE_NONE) {
            RUN("compute", shape(1, 1), result, null, check, cases[i].a, cases[i].b);
            ck_assert_int_eq(*(int32_t *)download(result), cases[i].result);
            continue;
        }
        gpu_failure failure = FAIL("compute", shape(1, 1), result, null, check, cases[i].a, cases[i].b);
        EXPECT_FAILURE(failure, cases[i].kind, "checked.c", 100 + check);
        if (check == ARRAY_BOUNDS) ck_assert((int64_t)failure.index == cases[i].a && failure.length == 40);
    }
}

START_TEST(checked_builds_catch_overflow_in_a_warp_sum) {
    rig_start(_i, checked_image());
    gpu_buffer *result = zeroed(4);
    int32_t largest = INT32_MAX / (int32_t)rig.width;
    RUN("sum_in_warp", shape(1, rig.width), result, largest);
    ck_assert_int_eq(*(int32_t *)download(result), largest * (int32_t)rig.width);
    gpu_failure failure = FAIL("sum_in_warp", shape(1, rig.width), result, largest + 1);
    EXPECT_FAILURE(failure, GPU_FAILURE_OVERFLOW, "checked.c", 200);
}

START_TEST(checked_builds_catch_bad_frees) {
    rig_start(_i, checked_image());
    gpu_buffer *kept = zeroed(8);
    RUN("allocate_and_free", shape(1, 1), kept, 0, 1);
    ck_assert_int_eq(FAIL("allocate_and_free", shape(1, 1), kept, 0, 2).kind, GPU_FAILURE_INVALID_FREE);
    ck_assert_int_eq(FAIL("allocate_and_free", shape(1, 1), kept, 16, 1).kind, GPU_FAILURE_INVALID_FREE);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, each_way_to_stop_is_reported_and_the_next_kernel_runs);
    add_device_test(tests, failing_threads_are_counted);
    add_device_test(tests, exit_with_status_0_is_no_failure);
    add_device_test(tests, a_full_print_buffer_does_not_hide_a_failure);
    add_warp_test(tests, asserts_among_barriers_at_every_optimization_level);
    add_device_test(tests, slices_check_indexes_and_parts);
    add_device_test(tests, checked_builds_catch_undefined_behaviour);
    add_warp_test(tests, checked_builds_catch_overflow_in_a_warp_sum);
    add_device_test(tests, checked_builds_catch_bad_frees);
}
