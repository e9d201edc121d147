// Kernels in the predicated form, against a model. The twin must agree with it too.
#include "departures.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

#include <string.h>

enum { THREADS = 150 };

START_TEST(a_last_write_comes_before_the_next_barrier) {
    enum { ROUNDS = 7 };
    rig_start(_i, departures_image());
    uint32_t rounds[THREADS], cells[THREADS], before[THREADS];
    uint64_t seed = 1;
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        rounds[thread] = thread / 64 == 1 ? 2 : (uint32_t)random_below(&seed, ROUNDS);
        cells[thread] = thread + 1;
    }
    gpu_buffer *buffer = zeroed(sizeof cells);
    RUN("leave_a_last_word", shape(1, THREADS), buffer, upload(rounds, sizeof rounds));

    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t thread = 0; thread < THREADS; thread++) cells[thread] *= round == rounds[thread] ? 2 : 1;
        memcpy(before, cells, sizeof cells);
        for (uint32_t thread = 0; thread < THREADS; thread++)
            if (round < rounds[thread]) cells[thread] += before[(thread + 1) % THREADS];
    }
    const uint32_t *results = download(buffer);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        EXPECT_EQUAL(results[thread], cells[thread], "thread %u", thread);
}

START_TEST(a_block_whose_threads_have_all_left_does_nothing_more) {
    const uint32_t members = 100;
    const uint64_t turns = 20;
    rig_start(_i, departures_image());
    gpu_buffer *buffer = zeroed(THREADS * sizeof(uint32_t));
    RUN("leave_all_at_once", shape(4, THREADS), buffer, upload(&turns, sizeof turns), members);
    const uint32_t *results = download(buffer);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        EXPECT_EQUAL(results[thread], thread < members ? turns * (turns - 1) / 2 : 0, "thread %u", thread);
}

START_TEST(threads_that_have_left_do_not_race_with_the_last) {
    rig_start(_i, departures_image());
    for (uint32_t survivor = 0; survivor < THREADS; survivor += THREADS - 1) {
        gpu_buffer *buffer = zeroed(sizeof(uint32_t[2]));
        RUN("count_alone", shape(1, THREADS), buffer, 100u, survivor);
        const uint32_t *count = download(buffer);
        ck_assert_uint_eq(count[0], 102);
        ck_assert_uint_eq(count[1], 34);
    }
}

START_TEST(a_failure_keeps_its_report_until_the_end) {
    enum { CULPRIT = 77, LENGTH = 10, STEP = 4 };
    rig_start(_i, departures_image());
    uint32_t steps[THREADS], values[LENGTH];
    for (uint32_t thread = 0; thread < THREADS; thread++) steps[thread] = thread == CULPRIT ? STEP : 1;
    for (uint32_t i = 0; i < LENGTH; i++) values[i] = i;
    gpu_buffer *sums = zeroed(sizeof steps), *slice = upload(values, sizeof values);
    gpu_failure failure =
        FAIL("fail_in_some_round", shape(1, THREADS), sums, slice, upload(steps, sizeof steps), (uint32_t)LENGTH);
    EXPECT_FAILURE(failure, GPU_FAILURE_BOUNDS, "departures.c", 102);
    ck_assert_uint_eq(failure.thread.x, CULPRIT);
    ck_assert_uint_eq(failure.index, (LENGTH + STEP - 1) / STEP * STEP);
    ck_assert_uint_eq(failure.length, LENGTH);
    ck_assert_uint_eq(((const uint32_t *)download(sums))[CULPRIT], 0);

    steps[CULPRIT] = 0;
    failure = FAIL("fail_in_some_round", shape(1, THREADS), sums, slice, upload(steps, sizeof steps), (uint32_t)LENGTH);
    EXPECT_FAILURE(failure, GPU_FAILURE_ASSERT, "departures.c", 100);
    ck_assert_uint_eq(failure.thread_count, 1);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    const gpu_backend backends[] = {GPU_BACKEND_VULKAN, GPU_BACKEND_CPU};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        add_backend_test(tests, a_last_write_comes_before_the_next_barrier, backends[i]);
        add_backend_test(tests, a_block_whose_threads_have_all_left_does_nothing_more, backends[i]);
        add_backend_test(tests, threads_that_have_left_do_not_race_with_the_last, backends[i]);
        add_backend_test(tests, a_failure_keeps_its_report_until_the_end, backends[i]);
    }
}
