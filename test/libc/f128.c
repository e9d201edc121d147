// gpu_f128 against the host's binary128.
#include "inputs.h"
#include "test/support/test.h"

DEVICE(gpu_f128_add);
DEVICE(gpu_f128_subtract);
DEVICE(gpu_f128_multiply);
DEVICE(gpu_f128_divide);
DEVICE(gpu_f128_sqrt);
DEVICE(gpu_f128_negate);
DEVICE(gpu_f128_abs);
DEVICE(gpu_f128_compare);
DEVICE(gpu_f128_is_nan);
DEVICE(gpu_f128_from_float);
DEVICE(gpu_f128_from_double);
DEVICE(gpu_f128_from_int64);
DEVICE(gpu_f128_from_uint64);
DEVICE(gpu_f128_to_float);
DEVICE(gpu_f128_to_double);
DEVICE(gpu_f128_to_int64);
DEVICE(gpu_f128_to_uint64);

static void check(const char *operation, quad a, quad b, quad got, quad want) {
    REQUIRE(same_value(got, want), "%s of %016lx%016lx and %016lx%016lx is %016lx%016lx, not %016lx%016lx", operation,
            QUAD_HALVES(a), QUAD_HALVES(b), QUAD_HALVES(got), QUAD_HALVES(want));
}

static gpu_f128_order order_of(quad a, quad b) {
    if (a < b) return GPU_F128_LESS;
    if (a > b) return GPU_F128_GREATER;
    return a == b ? GPU_F128_EQUAL : GPU_F128_UNORDERED;
}

static void check_pair(quad a, quad b) {
    gpu_f128 x = f128_of(a), y = f128_of(b);
    check("add", a, b, quad_of(device_gpu_f128_add(x, y)), a + b);
    check("subtract", a, b, quad_of(device_gpu_f128_subtract(x, y)), a - b);
    check("multiply", a, b, quad_of(device_gpu_f128_multiply(x, y)), a * b);
    check("divide", a, b, quad_of(device_gpu_f128_divide(x, y)), a / b);
    check("compare", a, b, device_gpu_f128_compare(x, y), order_of(a, b));
}

START_TEST(computes_on_pairs) {
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        quad a = random_quad(&seed), b = random_quad(&seed);
        check_pair(a, b);
        check_pair(a * b, b); // Often an exact quotient.
        uint128 nearby = BIT_CAST(uint128, quad, a) + (random_integer(&seed) >> 12);
        check_pair(a, BIT_CAST(quad, uint128, nearby));
    }
}
END_TEST

static void check_single(quad a) {
    gpu_f128 x = f128_of(a);
    check("sqrt", a, a, quad_of(device_gpu_f128_sqrt(x)), host_sqrt_quad(a));
    check("negate", a, a, quad_of(device_gpu_f128_negate(x)), -a);
    check("abs", a, a, quad_of(device_gpu_f128_abs(x)), x.high >> 63 ? -a : a);
    check("is_nan", a, a, device_gpu_f128_is_nan(x), a != a);
    check("to_float", a, a, device_gpu_f128_to_float(x), (float)a);
    check("to_double", a, a, device_gpu_f128_to_double(x), (double)a);
    quad as_signed = a != a ? 0 : a < INT64_MIN ? INT64_MIN : a > INT64_MAX ? INT64_MAX : a;
    quad as_unsigned = a > UINT64_MAX ? UINT64_MAX : a > 0 ? a : 0;
    check("to_int64", a, a, device_gpu_f128_to_int64(x), (int64_t)as_signed);
    check("to_uint64", a, a, device_gpu_f128_to_uint64(x), (uint64_t)as_unsigned);
}

START_TEST(computes_on_single_values) {
    uint64_t seed = 2;
    for (int i = 0; i < 50000; i++) {
        quad narrow = i % 2 ? random_float(&seed) : random_double(&seed);
        check_single(random_quad(&seed));
        check_single(narrow * narrow);
        uint128 between = BIT_CAST(uint128, quad, narrow) ^ random_pattern(&seed) >> 16;
        check_single(BIT_CAST(quad, uint128, between));
    }
}
END_TEST

START_TEST(follows_the_special_values) {
    static const gpu_f128 specials[] = {{0, 0},
                                        {1, 0},
                                        {0, 0x0001000000000000},
                                        {0, 0x3fff000000000000},
                                        {UINT64_MAX, 0x7ffeffffffffffff},
                                        {0, 0x7fff000000000000},
                                        {1, 0x7fff000000000000},
                                        {0, 0x7fff800000000000}};
    for (size_t i = 0; i < 2 * COUNT_OF(specials); i++) {
        quad a = i % 2 ? -quad_of(specials[i / 2]) : quad_of(specials[i / 2]);
        check_single(a);
        for (size_t j = 0; j < COUNT_OF(specials); j++) {
            check_pair(a, quad_of(specials[j]));
            check_pair(a, -quad_of(specials[j]));
        }
    }
}
END_TEST

START_TEST(widens_exactly) {
    uint64_t seed = 3;
    for (int i = 0; i < 100000; i++) {
        float single = random_float(&seed);
        double twice = random_double(&seed);
        uint64_t integer = (uint64_t)random_integer(&seed);
        check("from_float", single, 0, quad_of(device_gpu_f128_from_float(single)), single);
        check("from_double", twice, 0, quad_of(device_gpu_f128_from_double(twice)), twice);
        check("from_uint64", integer, 0, quad_of(device_gpu_f128_from_uint64(integer)), integer);
        check("from_int64", integer, 0, quad_of(device_gpu_f128_from_int64((int64_t)integer)), (int64_t)integer);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, computes_on_pairs);
    tcase_add_test(tests, computes_on_single_values);
    tcase_add_test(tests, follows_the_special_values);
    tcase_add_test(tests, widens_exactly);
}
