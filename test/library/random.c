// Philox against its authors' known answers, and the streams that are built on it.
#include "support.h"

#include <gpu/random.h>
#include <math.h>

START_TEST(gives_the_known_answers) {
    // For zeros, for ones, and for the digits of pi.
    struct {
        uint32_t counter[4];
        uint64_t key;
        uint32_t answer[4];
    } cases[] = {
        {{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{~0u, ~0u, ~0u, ~0u}, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         0x299f31d0a4093822,
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gpu_philox(cases[i].counter, cases[i].key);
        ck_assert_mem_eq(cases[i].counter, cases[i].answer, sizeof cases[i].answer);
    }
}
END_TEST

static uint64_t word_at(uint64_t key, uint64_t stream, uint64_t position) {
    uint32_t words[4] = {(uint32_t)(position >> 2), (uint32_t)(position >> 34), (uint32_t)stream,
                         (uint32_t)(stream >> 32)};
    gpu_philox(words, key);
    return words[position & 3];
}

START_TEST(streams_are_as_documented) {
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        uint64_t key = random_next(&seed), stream = random_next(&seed), position = 0;
        gpu_random random = gpu_random_stream(key, stream);
        for (int step = 0; step < 5; step++) {
            uint64_t words[6], skipped = random_next(&seed);
            for (int i = 0; i < 6; i++) words[i] = word_at(key, stream, position++);
            REQUIRE(gpu_random_uint32(&random) == words[0], "the word before %lu", position);
            REQUIRE(gpu_random_uint64(&random) == words[1] + (words[2] << 32), "the pair before %lu", position);
            REQUIRE(gpu_random_float(&random) == ldexp((double)(words[3] >> 8), -24), "the float before %lu", position);
            REQUIRE(gpu_random_double(&random) == ldexp((double)((words[4] >> 11) + (words[5] << 21)), -53),
                    "the double before %lu", position);
            skipped >>= random_below(&seed, 64);
            gpu_random_skip(&random, skipped);
            position += skipped;
        }
    }
}
END_TEST

/// With this bound, a plain remainder favours the lowest third, and plain scaling the multiples of three.
START_TEST(bounded_numbers_have_no_bias) {
    enum { DRAWS = 90000, TOLERANCE = 700 }; // Five standard deviations.
    const uint32_t bound = UINT32_C(3) << 30;
    gpu_random random = gpu_random_stream(1, 2);
    int low = 0, multiples = 0;
    for (int i = 0; i < DRAWS; i++) {
        uint32_t value = gpu_random_below(&random, bound);
        REQUIRE(value < bound, "%u is too large", value);
        low += value < bound / 3;
        multiples += value % 3 == 0;
    }
    ck_assert_int_lt(abs(low - DRAWS / 3), TOLERANCE);
    ck_assert_int_lt(abs(multiples - DRAWS / 3), TOLERANCE);
    ck_assert_uint_eq(gpu_random_below(&random, 0), 0);
    ck_assert_uint_eq(gpu_random_below(&random, 1), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, gives_the_known_answers);
    tcase_add_test(tests, streams_are_as_documented);
    tcase_add_test(tests, bounded_numbers_have_no_bias);
}
