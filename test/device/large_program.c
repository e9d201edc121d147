// A program that keeps its calls, and that NVIDIA's driver compiles function by function. The twin checks the test.
#include "test/device/kernels/steps.h"
#include "test/device/rig.h"

#include "large_program.gpu.h"

#include <stdio.h>

START_TEST(separate_functions_work_together) {
    rig_start(_i, large_program_image());
    uint32_t board[BLOCK_THREADS];
    for (uint32_t i = 0; i < BLOCK_THREADS; i++) board[i ^ 1] = walk(i, i % 7);
    gpu_buffer *buffer = zeroed(sizeof board);
    RUN("together", shape(1, BLOCK_THREADS), buffer, BLOCK_THREADS);
    const uint32_t *results = download(buffer);
    for (uint32_t i = 0; i < BLOCK_THREADS; i++)
        EXPECT_EQUAL(results[i], board[BLOCK_THREADS - 1 - i] + fold_crowd(board + i % CROWD), "%u", i);

    gpu_failure failure = FAIL("together", shape(1, BLOCK_THREADS), buffer, BLOCK_THREADS - 1);
    EXPECT_FAILURE(failure, GPU_FAILURE_ASSERT, "large_program.c", 100);
    ck_assert_int_eq(FAIL("alone", shape(1, 1), 1000000).kind, GPU_FAILURE_STACK_OVERFLOW);
    char expected[16];
    snprintf(expected, sizeof expected, "%u\n", walk(1, 10));
    RUN("alone", shape(1, 1), 10);
    ck_assert_str_eq(take_output(GPU_STDOUT), expected);
}

START_TEST(the_drivers_linker_takes_it) {
    rig.context = open_device(_i, NULL);
    char log[1024];
    gpu_module_desc desc = {.log = log, .log_size = sizeof log};
    REQUIRE_OK(gpu_module_load(rig.context, large_program_image(), &desc, &rig.module));
    ck_assert_msg(!strstr(log, "as a whole"), "%s", log);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_backend_test(tests, separate_functions_work_together, GPU_BACKEND_CPU);
    add_backend_test(tests, separate_functions_work_together, GPU_BACKEND_CUDA);
    add_backend_test(tests, the_drivers_linker_takes_it, GPU_BACKEND_CUDA);
}
