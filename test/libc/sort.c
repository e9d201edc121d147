// qsort, bsearch and stdlib.h's integer arithmetic.
#include "inputs.h"
#include "test/support/test.h"

#include <inttypes.h>
#include <stdlib.h>

DEVICE(qsort);
DEVICE(bsearch);
DEVICE(abs);
DEVICE(llabs);
DEVICE(imaxabs);
DEVICE(div);
DEVICE(ldiv);
DEVICE(lldiv);
DEVICE(imaxdiv);

static size_t element_size;
static int compare_bytes(const void *a, const void *b) { return memcmp(a, b, element_size); }

START_TEST(sorts_and_finds_elements_of_any_size) {
    enum { MOST = 100, LARGEST = 24 };
    _Alignas(8) char got[MOST * LARGEST + 8], want[sizeof got], key[LARGEST + 1];
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        size_t count = random_below(&seed, MOST), offset = random_below(&seed, 5);
        element_size = 1 + random_below(&seed, LARGEST);
        memcpy(want, random_text(&seed, got, sizeof got - 1, "abc"), sizeof got);
        device_qsort(got + offset, count, element_size, compare_bytes);
        qsort(want + offset, count, element_size, compare_bytes);
        REQUIRE(memcmp(got, want, sizeof got) == 0, "%zu elements of %zu bytes", count, element_size);
        for (size_t j = 0; j <= count; j++) {
            const char *sought = j < count ? want + offset + j * element_size : random_text(&seed, key, LARGEST, "abc");
            const char *found = device_bsearch(sought, got + offset, count, element_size, compare_bytes);
            bool present = bsearch(sought, got + offset, count, element_size, compare_bytes);
            REQUIRE(found ? present && compare_bytes(found, sought) == 0 : !present, "element %zu of %zu", j, count);
        }
    }
}
END_TEST

enum { LOG_COUNT = 14, COUNT = 1 << LOG_COUNT };
static int numbers[COUNT], comparisons;

static int compare_and_count(const void *a, const void *b) {
    comparisons++;
    return *(const int *)a - *(const int *)b;
}

START_TEST(has_no_slow_input) {
    for (int i = 0; i < COUNT; i++) numbers[i] = (int[]){i, -i, 0, i % 2, abs(i - COUNT / 2), i * 7919 % COUNT}[_i];
    comparisons = 0;
    device_qsort(numbers, COUNT, sizeof *numbers, compare_and_count);
    ck_assert_int_le(comparisons, 2 * COUNT * LOG_COUNT);
    for (int i = 1; i < COUNT; i++) REQUIRE(numbers[i - 1] <= numbers[i], "element %d is out of order", i);
}
END_TEST

static int compare_at_random(const void *a, const void *b) {
    static uint64_t seed = 2;
    REQUIRE((uintptr_t)a - (uintptr_t)numbers < sizeof numbers && (uintptr_t)b - (uintptr_t)numbers < sizeof numbers,
            "compared something outside the array");
    return (int)random_below(&seed, 3) - 1;
}

START_TEST(loses_nothing_to_an_inconsistent_order) {
    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    device_qsort(numbers, COUNT, sizeof *numbers, compare_at_random);
    qsort(numbers, COUNT, sizeof *numbers, compare_and_count);
    for (int i = 0; i < COUNT; i++) REQUIRE(numbers[i] == i, "element %d is lost", i);
}
END_TEST

START_TEST(takes_magnitudes_and_quotients) {
    ck_assert(device_abs(-7) == 7 && device_abs(7) == 7 && device_abs(INT32_MIN) == INT32_MIN);
    ck_assert(device_llabs(-INT64_MAX) == INT64_MAX && device_imaxabs(INT64_MAX) == INT64_MAX);
    ck_assert(device_div(-7, 2).quot == -3 && device_div(-7, 2).rem == -1);
    ck_assert(device_ldiv(50000000003, -10).quot == -5000000000 && device_ldiv(50000000003, -10).rem == 3);
    ck_assert(device_lldiv(50000000003, 10).quot == 5000000000 && device_lldiv(50000000003, 10).rem == 3);
    ck_assert(device_imaxdiv(-50000000003, -10).quot == 5000000000 && device_imaxdiv(-50000000003, -10).rem == -3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sorts_and_finds_elements_of_any_size);
    tcase_add_loop_test(tests, has_no_slow_input, 0, 6);
    tcase_add_test(tests, loses_nothing_to_an_inconsistent_order);
    tcase_add_test(tests, takes_magnitudes_and_quotients);
}
