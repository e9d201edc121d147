// Histograms against counting on the host.
#include "fixture.h"

#include <math.h>

enum { MAX_BINS = 5000 };

static _Alignas(8) unsigned char input[MAX_BYTES];
static uint64_t expected[MAX_BINS];

struct integer_case {
    gpu_element element;
    size_t bins;
    int64_t lowest;
    uint64_t width;
};

static __int128 integer_at(gpu_type type, size_t index) {
    switch (type) {
    case GPU_TYPE_INT8: return ((const int8_t *)input)[index];
    case GPU_TYPE_INT32: return ((const int32_t *)input)[index];
    case GPU_TYPE_UINT32: return ((const uint32_t *)input)[index];
    case GPU_TYPE_INT64: return ((const int64_t *)input)[index];
    case GPU_TYPE_UINT64: return ((const uint64_t *)input)[index];
    default: return input[index];
    }
}

static void check_integers(struct fixture *fixture, struct integer_case given, size_t length) {
    fill_random(fixture, input, length * given.element.size);
    memset(expected, 0, sizeof expected);
    __int128 lowest = given.element.type == GPU_TYPE_UINT64 ? (__int128)(uint64_t)given.lowest : given.lowest;
    for (size_t i = 0; i < length; i++) {
        __int128 distance = integer_at(given.element.type, i) - lowest;
        if (distance >= 0 && distance / given.width < given.bins) expected[distance / given.width]++;
    }
    gpu_buffer *samples = make_guarded(fixture, given.element, input, length, random_below(&fixture->random, 16));
    gpu_buffer *counts = make_guarded(fixture, GPU_ELEMENT(uint64_t), NULL, given.bins, 0);
    REQUIRE_OK(gpu_histogram_integers(fixture->algorithms, counts, samples, given.lowest, given.width));
    expect_contents(fixture, counts, expected, given.bins, "a histogram");
}

START_TEST(integers_fall_in_their_bins) {
    static const struct integer_case cases[] = {
        {{GPU_TYPE_UINT8, 1}, 256, 0, 1},
        {{GPU_TYPE_INT8, 1}, 20, -100, 7},
        {{GPU_TYPE_UINT32, 4}, 1000, 12345, 3000000},
        {{GPU_TYPE_INT32, 4}, MAX_BINS, -2000000000, 1 << 19},
        {{GPU_TYPE_INT32, 4}, 3, -6000000000, 3000000000},
        {{GPU_TYPE_UINT64, 8}, 100, INT64_MIN + 5, UINT64_MAX / 150},
        {{GPU_TYPE_INT64, 8}, 4096, INT64_MIN, UINT64_C(1) << 52},
    };
    struct fixture fixture = open_fixture(_i, false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t lengths[] = {0, 9, 16384, fixture.is_gpu ? 2000003 : 70001};
        for (size_t turn = 0; turn < COUNT_OF(lengths); turn++) check_integers(&fixture, cases[i], lengths[turn]);
    }
    close_fixture(&fixture);
}

/// Samples are multiples of 1/8 and bins are 1/2 wide, so that many lie on an edge and none is rounded.
#define DEFINE_REAL_CHECK(T)                                                                    \
    static void check_##T(struct fixture *fixture) {                                            \
        enum { LENGTH = 40001, BINS = 40, LOWER = -7, UPPER = 13 };                             \
        T *values = (T *)input;                                                                 \
        memset(expected, 0, sizeof expected);                                                   \
        for (size_t i = 0; i < LENGTH; i++) {                                                   \
            int eighths = (int)random_below(&fixture->random, 256) - 128;                       \
            values[i] = i % 50 == 0 ? NAN : i % 50 == 1 ? INFINITY : (T)eighths / 8;            \
            if (values[i] >= LOWER && values[i] < UPPER) expected[(eighths - 8 * LOWER) / 4]++; \
        }                                                                                       \
        values[0] = _Generic(values[0], float: nextafterf, double: nextafter)(UPPER, 0);        \
        expected[BINS - 1]++;                                                                   \
        gpu_buffer *samples = make_guarded(fixture, GPU_ELEMENT(T), values, LENGTH, 1);         \
        gpu_buffer *counts = make_guarded(fixture, GPU_ELEMENT(uint64_t), NULL, BINS, 0);       \
        REQUIRE_OK(gpu_histogram_reals(fixture->algorithms, counts, samples, LOWER, UPPER));    \
        expect_contents(fixture, counts, expected, BINS, "a histogram of " #T);                 \
    }
DEFINE_REAL_CHECK(float)
DEFINE_REAL_CHECK(double)

START_TEST(reals_fall_in_their_bins) {
    struct fixture fixture = open_fixture(_i, false);
    check_float(&fixture);
    check_double(&fixture);
    close_fixture(&fixture);
}

void add_histogram_tests(TCase *tests) {
    add_device_test(tests, integers_fall_in_their_bins);
    add_device_test(tests, reals_fall_in_their_bins);
}
