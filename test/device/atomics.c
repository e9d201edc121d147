// Atomic operations of each type, on each kind of memory, and their orderings.
#include "test/device/kernels/atomics.h"

#include "atomics.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

enum { THREADS = 150, BLOCKS = 23 };

#define CHECK_REAL(T, got, values, count)              \
    T sum = 0, min = 100, max = 100;                   \
    for (uint32_t i = 0; i < count; i++) {             \
        sum += values[i];                              \
        min = values[i] < min ? values[i] : min;       \
        max = values[i] > max ? values[i] : max;       \
    }                                                  \
    ck_assert(got->add == sum && got->sub == 0 - sum); \
    ck_assert(got->min == min && got->max == max);     \
    ck_assert(got->returned + got->exchanged == sum)

#define CHECK_INTEGER(T, got, values, count)                                    \
    CHECK_REAL(T, got, values, count);                                          \
    T anded = (T) - 1, ored = 0, xored = 0, squares = 0;                        \
    for (uint32_t i = 0; i < count; i++) {                                      \
        anded &= values[i] | 0x5555;                                            \
        ored |= values[i] & 0x5555;                                             \
        xored ^= values[i];                                                     \
        squares += (values[i] & 15) * (values[i] & 15);                         \
    }                                                                           \
    ck_assert(got->anded == anded && got->ored == ored && got->xored == xored); \
    ck_assert(got->squares == squares)

/// Values have both signs and about `bits` bits: too few for a signed sum to overflow, or a real one to round.
#define DEFINE_TEST(suffix, T, bits, check)                                                                        \
    START_TEST(operations_on_##suffix) {                                                                           \
        rig_start(_i, atomics_image());                                                                            \
        uint64_t seed = 5;                                                                                         \
        T values[THREADS * BLOCKS];                                                                                \
        for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = (T)((int64_t)random_next(&seed) >> (64 - bits)); \
        for (uint32_t space = GLOBAL; space <= SHARED; space++) {                                                  \
            uint32_t blocks = space == GLOBAL ? BLOCKS : 1, count = blocks * THREADS;                              \
            gpu_buffer *buffer =                                                                                   \
                upload(&(cells_##suffix){.min = 100, .max = 100, .anded = (T) - 1}, sizeof(cells_##suffix));       \
            RUN("update_" #suffix, shape(blocks, THREADS), buffer, upload(values, sizeof values), space);          \
            const cells_##suffix *got = download(buffer);                                                          \
            check(T, got, values, count);                                                                          \
        }                                                                                                          \
    }

DEFINE_TEST(i32, int32_t, 19, CHECK_INTEGER)
DEFINE_TEST(u32, uint32_t, 32, CHECK_INTEGER)
DEFINE_TEST(i64, int64_t, 51, CHECK_INTEGER)
DEFINE_TEST(u64, uint64_t, 64, CHECK_INTEGER)
DEFINE_TEST(f32, float, 12, CHECK_REAL)
DEFINE_TEST(f64, double, 41, CHECK_REAL)

START_TEST(on_private_memory_they_are_plain_operations) {
    rig_start(_i, atomics_image());
    static const int32_t wanted[] = {20, 25, -2, -2, 9, 10, 11, 12, 40};
    gpu_buffer *buffer = zeroed(sizeof wanted);
    RUN("update_private", shape(1, 1), buffer, 1);
    ck_assert_mem_eq(download(buffer), wanted, sizeof wanted);
}

START_TEST(orderings_and_fences_publish_plain_writes) {
    rig_start(_i, atomics_image());
    enum { COUNT = 200 * 32, ROUNDS = 20 };
    gpu_buffer *values = zeroed(sizeof(uint32_t[COUNT])), *tickets = zeroed(4), *sum = zeroed(4);
    for (uint32_t salt = 0; salt < ROUNDS * ORDERING_COUNT; salt++) {
        RUN("sum_in_last_thread", shape(COUNT / 32, 32), values, tickets, sum, salt % ORDERING_COUNT, salt);
        EXPECT_EQUAL(*(uint32_t *)download(sum), COUNT * salt + COUNT * (COUNT - 1) / 2, "round %u", salt);
    }
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, operations_on_i32);
    add_device_test(tests, operations_on_u32);
    add_device_test(tests, operations_on_i64);
    add_device_test(tests, operations_on_u64);
    add_device_test(tests, operations_on_f32);
    add_device_test(tests, operations_on_f64);
    add_device_test(tests, on_private_memory_they_are_plain_operations);
    add_device_test(tests, orderings_and_fences_publish_plain_writes);
}
