// compiler-rt's 128-bit integers against the host compiler's.
#include "inputs.h"
#include "test/support/test.h"

int128 device___multi3(int128, int128);
int128 device___muloti4(int128, int128, int *);
int128 device___divti3(int128, int128);
int128 device___modti3(int128, int128);
uint128 device___udivti3(uint128, uint128);
uint128 device___umodti3(uint128, uint128);
int128 device___fixsfti(float);
int128 device___fixdfti(double);
uint128 device___fixunssfti(float);
uint128 device___fixunsdfti(double);
float device___floattisf(int128);
double device___floattidf(int128);
float device___floatuntisf(uint128);
double device___floatuntidf(uint128);

#define UINT128_MAX (~(uint128)0)
#define INT128_MAX ((int128)(UINT128_MAX >> 1))
#define INT128_MIN (-INT128_MAX - 1)

#define CHECK_PAIR(condition) \
    REQUIRE(condition, "%s fails for %016lx%016lx and %016lx%016lx", #condition, HALVES(a), HALVES(b))

static void check_pair(uint128 a, uint128 b) {
    int128 x = (int128)a, y = (int128)b, product;
    int overflow = -1;
    CHECK_PAIR((uint128)device___multi3(x, y) == a * b);
    CHECK_PAIR((uint128)device___muloti4(x, y, &overflow) == a * b);
    CHECK_PAIR(overflow == __builtin_mul_overflow(x, y, &product));
    if (!b) {
        CHECK_PAIR(device___udivti3(a, b) == UINT128_MAX && device___umodti3(a, b) == a);
        return;
    }
    CHECK_PAIR(device___udivti3(a, b) == a / b && device___umodti3(a, b) == a % b);
    if (x != INT128_MIN || y != -1) CHECK_PAIR(device___divti3(x, y) == x / y && device___modti3(x, y) == x % y);
}

START_TEST(multiplies_and_divides) {
    uint64_t seed = 1;
    for (int i = 0; i < 400000; i++) {
        uint128 a = random_integer(&seed), b = random_integer(&seed);
        check_pair(a, b);
        check_pair(i % 2 ? -a : a, i % 3 ? -b : b);
        if (b) check_pair(a - a % b - i % 2, b); // A multiple, or one short of it.
    }
}
END_TEST

START_TEST(rounds_to_floating_point) {
    uint64_t seed = 2;
    for (int i = 0; i < 200000; i++) {
        uint128 a = random_integer(&seed);
        int128 b = (int128)(i % 2 ? a : -a);
        CHECK_PAIR(same_value(device___floatuntisf(a), (float)a) && same_value(device___floatuntidf(a), (double)a));
        CHECK_PAIR(same_value(device___floattisf(b), (float)b) && same_value(device___floattidf(b), (double)b));
    }
}
END_TEST

static int128 saturate_signed(double value) {
    if (value != value) return 0;
    return value >= 0x1p127 ? INT128_MAX : value <= -0x1p127 ? INT128_MIN : (int128)value;
}

static uint128 saturate_unsigned(double value) {
    return value >= 0x1p128 ? UINT128_MAX : value > 0 ? (uint128)value : 0;
}

START_TEST(truncates_and_saturates) {
    uint64_t seed = 3;
    for (int i = 0; i < 200000; i++) {
        float single = random_float(&seed);
        double twice = random_double(&seed) * 0x1p20;
        REQUIRE(device___fixsfti(single) == saturate_signed(single), "__fixsfti(%a)", single);
        REQUIRE(device___fixdfti(twice) == saturate_signed(twice), "__fixdfti(%a)", twice);
        REQUIRE(device___fixunssfti(single) == saturate_unsigned(single), "__fixunssfti(%a)", single);
        REQUIRE(device___fixunsdfti(twice) == saturate_unsigned(twice), "__fixunsdfti(%a)", twice);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, multiplies_and_divides);
    tcase_add_test(tests, rounds_to_floating_point);
    tcase_add_test(tests, truncates_and_saturates);
}
