// Barriers and warp calls on paths that threads do not share, against a model. Every backend must agree with it.
#include "convergence.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

#include <string.h>

enum { MAX_THREADS = 256, THREADS = 150 };

static uint32_t *random_numbers(uint32_t bound) {
    uint64_t seed = bound;
    uint32_t *numbers = scratch(THREADS * sizeof *numbers);
    for (uint32_t i = 0; i < THREADS; i++) numbers[i] = (uint32_t)random_below(&seed, bound);
    return numbers;
}

#define FOR_EACH_LANE(other, thread)                       \
    for (uint32_t other = (thread) - (thread) % rig.width; \
         other < THREADS && other / rig.width == (thread) / rig.width; other++)

static void expect_votes(const gpu_buffer *buffer, const uint32_t *turns, const char *kernel) {
    const uint64_t *votes = download(buffer);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        uint64_t wanted = 0;
        FOR_EACH_LANE(other, thread) wanted |= (uint64_t)(turns[other] % 2) << other % rig.width;
        EXPECT_EQUAL(votes[thread], wanted, "thread %u of %s", thread, kernel);
    }
}

START_TEST(lanes_vote_together_whatever_turn_each_is_in) {
    rig_start(_i, convergence_image());
    uint32_t *turns = random_numbers(4), squares[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) squares[i] = turns[i] * turns[i];
    gpu_buffer *votes[3];
    for (size_t i = 0; i < COUNT_OF(votes); i++) votes[i] = zeroed(sizeof(uint64_t[2 * MAX_THREADS]));
    RUN("vote_on_the_way_out", shape(1, THREADS), votes[0], upload(squares, sizeof squares));
    expect_votes(votes[0], turns, "the way out");
    RUN("vote_in_a_loop", shape(1, THREADS), votes[1], upload(turns, sizeof squares), 4u);
    expect_votes(votes[1], turns, "a loop");
    RUN("vote_in_an_unrolled_loop", shape(1, THREADS), votes[2], upload(turns, sizeof squares));
    expect_votes(votes[2], turns, "an unrolled loop");
}

START_TEST(lanes_meet_at_different_depths_of_a_recursion) {
    rig_start(_i, convergence_image());
    if (rig.device->backend == GPU_BACKEND_HIP) {
        report_skip("this goes beyond gpu.h's rule for warp calls, and AMD's waves keep the depths apart");
        return;
    }
    uint32_t *depths = random_numbers(6);
    gpu_buffer *buffer = zeroed(THREADS * sizeof(uint32_t));
    RUN("sum_at_any_depth", shape(1, THREADS), buffer, upload(depths, THREADS * sizeof *depths));
    const uint32_t *sums = download(buffer);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        uint32_t wanted = 0;
        FOR_EACH_LANE(other, thread) wanted += other;
        for (uint32_t depth = 1; depth <= depths[thread]; depth++) wanted = 3 * wanted ^ depth;
        EXPECT_EQUAL(sums[thread], wanted, "thread %u", thread);
    }
}

START_TEST(threads_and_whole_warps_leave_a_loop_of_barriers) {
    enum { ROUNDS = 7 };
    rig_start(_i, convergence_image());
    uint32_t *rounds = random_numbers(ROUNDS), cells[THREADS], before[THREADS];
    memset(rounds + 64, 0, 64 * sizeof *rounds);
    gpu_buffer *buffer = zeroed(sizeof cells);
    RUN("leave_round_by_round", shape(3, THREADS), buffer, upload(rounds, sizeof cells));

    for (uint32_t thread = 0; thread < THREADS; thread++) cells[thread] = thread + 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        memcpy(before, cells, sizeof cells);
        for (uint32_t thread = 0; thread < THREADS; thread++) {
            if (round >= rounds[thread]) continue;
            cells[thread] += before[(thread + 1) % THREADS];
            FOR_EACH_LANE(other, thread) cells[thread] += round < rounds[other];
        }
    }
    const uint32_t *results = download(buffer);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        EXPECT_EQUAL(results[thread], rounds[thread] ? cells[thread] : 0, "thread %u", thread);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, lanes_vote_together_whatever_turn_each_is_in);
    add_device_test(tests, lanes_meet_at_different_depths_of_a_recursion);
    add_device_test(tests, threads_and_whole_warps_leave_a_loop_of_barriers);
}
