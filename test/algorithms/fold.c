// Reduce and scan against running totals on the host.
#include "../collectives/affine.h"
#include "fixture.h"
#include "own_folds.gpu.h"

#include <math.h>

static _Alignas(8) unsigned char input[MAX_BYTES], totals[MAX_BYTES];

// Each makes `length` inputs and then `length + 1` totals, from the identity on.
#define DEFINE_INTEGER_TOTALS(T, least, greatest)                                               \
    static void totals_of_##T(struct fixture *fixture, size_t length, gpu_operator operation) { \
        T *values = (T *)input, *sums = (T *)totals;                                            \
        fill_random(fixture, values, length * sizeof(T));                                       \
        sums[0] = operation == GPU_SUM ? 0 : operation == GPU_MIN ? (greatest) : (least);       \
        for (size_t i = 0; i < length; i++) {                                                   \
            T extreme = (values[i] < sums[i]) == (operation == GPU_MIN) ? values[i] : sums[i];  \
            sums[i + 1] = operation == GPU_SUM ? (T)((uint64_t)sums[i] + values[i]) : extreme;  \
        }                                                                                       \
    }
// The terms of a sum are small whole numbers, so that its order cannot show.
#define DEFINE_REAL_TOTALS(T)                                                                   \
    static void totals_of_##T(struct fixture *fixture, size_t length, gpu_operator operation) { \
        T *values = (T *)input, *sums = (T *)totals;                                            \
        sums[0] = operation == GPU_SUM ? 0 : operation == GPU_MIN ? INFINITY : -INFINITY;       \
        for (size_t i = 0; i < length; i++) {                                                   \
            T real = (T)random_between(&fixture->random, -10, 10);                              \
            values[i] = operation == GPU_SUM ? (T)(int)real : i % 5 == 0 ? NAN : real;          \
            T extreme = (T)(operation == GPU_MIN ? fmin : fmax)(sums[i], values[i]);            \
            sums[i + 1] = operation == GPU_SUM ? sums[i] + values[i] : extreme;                 \
        }                                                                                       \
    }
DEFINE_INTEGER_TOTALS(uint32_t, 0, UINT32_MAX)
DEFINE_INTEGER_TOTALS(int32_t, INT32_MIN, INT32_MAX)
DEFINE_INTEGER_TOTALS(uint64_t, 0, UINT64_MAX)
DEFINE_INTEGER_TOTALS(int64_t, INT64_MIN, INT64_MAX)
DEFINE_REAL_TOTALS(float)
DEFINE_REAL_TOTALS(double)

static void (*const make_totals[NUMBER_TYPES])(struct fixture *, size_t, gpu_operator) = {
    totals_of_uint32_t, totals_of_int32_t, totals_of_float, totals_of_uint64_t, totals_of_int64_t, totals_of_double};

/// Checks a reduce, a scan to another buffer and a scan in place, with `fold` or else with `operation`.
static void check_fold(struct fixture *fixture, gpu_element element, size_t length, gpu_operator operation,
                       const gpu_fold *fold) {
    gpu_algorithms *algorithms = fixture->algorithms;
    gpu_buffer *values = make_guarded(fixture, element, input, length, random_below(&fixture->random, 2));
    gpu_buffer *output = make_guarded(fixture, element, NULL, length + 1, random_below(&fixture->random, 2));
    gpu_buffer *result = make_guarded(fixture, element, NULL, 1, 0);
    REQUIRE_OK(fold ? gpu_reduce_with(algorithms, result, values, *fold)
                    : gpu_reduce(algorithms, result, values, operation));
    for (gpu_scan_kind kind = GPU_INCLUSIVE; kind <= GPU_EXCLUSIVE; kind++) {
        gpu_buffer *to = kind == GPU_INCLUSIVE ? output : values;
        REQUIRE_OK(fold ? gpu_scan_with(algorithms, to, values, *fold, kind)
                        : gpu_scan(algorithms, to, values, operation, kind));
    }
    expect_contents(fixture, result, totals + length * element.size, 1, "a reduce");
    expect_contents(fixture, output, totals + element.size, length, "an inclusive scan");
    expect_contents(fixture, values, totals, length, "an exclusive scan");
    gpu_buffer_free(values);
    gpu_buffer_free(output);
    gpu_buffer_free(result);
}

START_TEST(every_type_and_operator) {
    struct fixture fixture = open_fixture(_i, false);
    for (size_t type = 0; type < NUMBER_TYPES; type++) {
        for (gpu_operator operation = GPU_SUM; operation <= GPU_MAX; operation++) {
            for (size_t turn = 0; turn < AWKWARD_LENGTHS; turn += operation == GPU_SUM ? 1 : 5) {
                size_t length = awkward_length(&fixture, turn);
                make_totals[type](&fixture, length, operation);
                check_fold(&fixture, number_types[type], length, operation, NULL);
            }
        }
    }
    close_fixture(&fixture);
}

/// With and without waiting, and with more tiles than one warp looks back over.
START_TEST(an_own_fold_keeps_its_order) {
    for (int never_wait = 0; never_wait < 2; never_wait++) {
        struct fixture fixture = open_fixture(_i, never_wait);
        gpu_fold fold = {.name = "maps", .identity = &AFFINE_IDENTITY};
        REQUIRE_OK(gpu_module_load(fixture.context, own_folds_image(), NULL, &fold.module));
        size_t lengths[] = {0, 5, 4608, 4609, fixture.is_gpu ? 2500000 : 50000};
        for (size_t turn = 0; turn < COUNT_OF(lengths); turn++) {
            struct affine *values = (struct affine *)input, *composed = (struct affine *)totals;
            composed[0] = AFFINE_IDENTITY;
            for (size_t i = 0; i < lengths[turn]; i++) {
                values[i] = affine_of(random_next(&fixture.random));
                composed[i + 1] = compose(composed[i], values[i]);
            }
            check_fold(&fixture, GPU_ELEMENT(struct affine), lengths[turn], GPU_SUM, &fold);
        }
        close_fixture(&fixture);
    }
}

START_TEST(a_fold_takes_64_bytes) {
    enum { LENGTH = 1000, WORDS = 8 };
    struct fixture fixture = open_fixture(_i, false);
    uint64_t *values = (uint64_t *)input, *sums = memset(totals, 0, WORDS * sizeof *sums);
    gpu_fold fold = {.name = "counters", .identity = sums};
    REQUIRE_OK(gpu_module_load(fixture.context, own_folds_image(), NULL, &fold.module));
    fill_random(&fixture, values, sizeof *values * LENGTH * WORDS);
    for (size_t i = 0; i < LENGTH * WORDS; i++) sums[i + WORDS] = sums[i] + values[i];
    check_fold(&fixture, (gpu_element){GPU_TYPE_OTHER, WORDS * sizeof *values}, LENGTH, GPU_SUM, &fold);
    close_fixture(&fixture);
}

START_TEST(a_real_sum_is_close_and_repeats_exactly) {
    enum { LENGTH = 100001, RUNS = 3 };
    struct fixture fixture = open_fixture(_i, false);
    float *values = (float *)input, sums[RUNS];
    double exact = 0;
    for (size_t i = 0; i < LENGTH; i++) exact += values[i] = (float)random_between(&fixture.random, 0, 1);
    gpu_buffer *buffer = make_guarded(&fixture, GPU_ELEMENT(float), values, LENGTH, 0);
    gpu_buffer *result = make_guarded(&fixture, GPU_ELEMENT(float), NULL, 1, 0);
    for (size_t run = 0; run < RUNS; run++) {
        REQUIRE_OK(gpu_reduce(fixture.algorithms, result, buffer, GPU_SUM));
        REQUIRE_OK(gpu_buffer_copy_to_host(result, &sums[run], 1));
        ck_assert_float_eq(sums[run], sums[0]);
    }
    ck_assert_double_eq_tol(sums[0], exact, exact * 1e-6);
    close_fixture(&fixture);
}

void add_fold_tests(TCase *tests) {
    add_device_test(tests, every_type_and_operator);
    add_warp_test(tests, an_own_fold_keeps_its_order);
    add_device_test(tests, a_fold_takes_64_bytes);
    add_device_test(tests, a_real_sum_is_close_and_repeats_exactly);
}
