// The portable and refined division and square root, built for the host, with estimates worse than Vulkan allows.
#include "device/spirv/rounding.h"

#include "device/spirv/builtins.h"
#include "test/support/random.h"
#include "test/support/test.h"

#include <math.h>

enum { TRIALS = 300000, MAX_ERROR = 5 };

static uint64_t seed = 1;
static int error; ///< Of each estimate, in units in the last place.

#define FOR_EACH_ERROR for (error = -MAX_ERROR; error <= MAX_ERROR; error++)

typedef union {
    uint32_t raw;
    float value;
} binary32;

typedef union {
    uint64_t raw;
    double value;
} binary64;

static float spoil(float value) { return (binary32){(binary32){.value = value}.raw + (uint32_t)error}.value; }

float __cgpu_builtin_divide(float x, float y) { return spoil(x / y); }
float __cgpu_builtin_sqrt(float x) { return spoil(sqrtf(x)); }
float __cgpu_builtin_rsqrt(float x) { return spoil((float)(1 / sqrt((double)x))); }

/// Exponents are often at either end, and fractions often short, which gives exact results and ties.
static uint64_t random_real(int exponent_bits, int fraction_bits) {
    uint64_t top = (UINT64_C(1) << exponent_bits) - 1;
    const uint64_t exponents[] = {
        0, 1, top / 2, top / 2 + 1, top - 1, top, random_below(&seed, top), random_below(&seed, top)};
    uint64_t fraction = random_below(&seed, 4) ? random_next(&seed) : UINT64_MAX;
    if (random_below(&seed, 2))
        fraction = random_below(&seed, 2) ? fraction << random_below(&seed, 64) : fraction >> random_below(&seed, 64);
    uint64_t sign_and_exponent = random_below(&seed, 2) << exponent_bits | exponents[random_below(&seed, 8)];
    return sign_and_exponent << fraction_bits | fraction >> (64 - fraction_bits);
}

#define DEFINE_CHECKS(width, sqrt)                                                                              \
    static void compare##width(binary##width got, binary##width wanted, double x, double y) {                   \
        if (isnan(wanted.value) ? !isnan(got.value) : got.raw != wanted.raw)                                    \
            ck_abort_msg("%a and %a give %a, not %a, at an error of %d", x, y, got.value, wanted.value, error); \
    }                                                                                                           \
    static void check_quotient##width(binary##width x, binary##width y) {                                       \
        binary##width wanted = {.value = x.value / y.value};                                                    \
        compare##width((binary##width){__cgpu_support_divide##width(x.raw, y.raw)}, wanted, x.value, y.value);  \
        compare##width((binary##width){__cgpu_support_divide##width##_refined(x.raw, y.raw)}, wanted, x.value,  \
                       y.value);                                                                                \
    }                                                                                                           \
    static void check_root##width(binary##width x) {                                                            \
        binary##width wanted = {.value = sqrt(x.value)};                                                        \
        compare##width((binary##width){__cgpu_support_sqrt##width(x.raw)}, wanted, x.value, NAN);               \
        compare##width((binary##width){__cgpu_support_sqrt##width##_refined(x.raw)}, wanted, x.value, NAN);     \
    }
DEFINE_CHECKS(32, sqrtf)
DEFINE_CHECKS(64, sqrt)

START_TEST(any_operands_round_as_the_hosts_do) {
    for (int i = 0; i < TRIALS; i++) {
        error = (int)random_below(&seed, 2 * MAX_ERROR + 1) - MAX_ERROR;
        binary32 narrow = {(uint32_t)random_real(8, 23)};
        binary64 wide = {random_real(11, 52)};
        check_quotient32(narrow, (binary32){(uint32_t)random_real(8, 23)});
        check_quotient64(wide, (binary64){random_real(11, 52)});
        check_root32(narrow);
        check_root64(wide);
    }
}

// The hardest cases. A tie is an odd integer of one digit more than a real has.

static const int precisions[] = {24, 53};

static uint64_t inverse_of_odd(uint64_t odd) {
    uint64_t inverse = odd;
    for (int i = 0; i < 5; i++) inverse *= 2 - odd * inverse;
    return inverse;
}

static void check_quotient(int digits, double x, double y) {
    FOR_EACH_ERROR {
        if (digits == 24) check_quotient32((binary32){.value = (float)x}, (binary32){.value = (float)y});
        if (digits == 53) check_quotient64((binary64){.value = x}, (binary64){.value = y});
    }
}

/// Finds the ties whose product with the divisor misses a real by the least.
static void check_near_ties(int digits, uint64_t divisor) {
    uint64_t odd = divisor >> __builtin_ctzll(divisor), top = UINT64_C(1) << digits;
    for (int miss = -5; miss <= 5; miss += 2) {
        uint64_t tie = (uint64_t)miss * inverse_of_odd(odd) % top + top;
        check_quotient(digits, (double)(((unsigned __int128)tie * divisor + top / 2) >> digits), (double)divisor);
    }
    check_quotient(digits, 1, (double)divisor);
    check_quotient(digits, (double)(divisor - 1), (double)divisor);
}

START_TEST(quotients_next_to_ties_round_rightly) {
    uint64_t top = UINT64_C(1) << precisions[_i];
    for (uint64_t below = 1; below <= 2048; below++) {
        check_near_ties(precisions[_i], top - below);
        check_near_ties(precisions[_i], top - 1 - random_below(&seed, top / 2));
    }
}

/// Finds the ties whose squares miss a real by the least, one digit at a time.
START_TEST(roots_next_to_ties_round_rightly) {
    const int digits = precisions[_i];
    const uint64_t top = UINT64_C(1) << digits;
    for (int64_t miss = 1 - 8 * 1000; miss < 8 * 1000; miss += 8) {
        uint64_t root = 1;
        for (int bit = 3; bit <= digits; bit++) root += ((root * root - (uint64_t)miss) >> bit & 1) << (bit - 1);
        const uint64_t ties[] = {top + root, 2 * top - root};
        for (size_t i = 0; i < 2; i++) {
            double square = (double)(((unsigned __int128)ties[i] * ties[i] + top / 2) >> digits) * (double)top;
            FOR_EACH_ERROR {
                if (digits == 24) check_root32((binary32){.value = (float)square});
                if (digits == 53) check_root64((binary64){.value = square});
            }
        }
    }
}

/// Two binades have every significand, and the exponent changes nothing else.
START_TEST(every_significand_has_the_right_root) {
    error = _i ? MAX_ERROR : -MAX_ERROR;
    for (binary32 x = {.value = 1}; x.value < 4; x.raw++)
        compare32((binary32){__cgpu_support_sqrt32_refined(x.raw)}, (binary32){.value = sqrtf(x.value)}, x.value, NAN);
}

START_TEST(close_roots_step_to_the_right_one) {
    for (int i = 0; i < TRIALS; i++) {
        binary32 x = {(uint32_t)random_real(8, 23)}, wanted = {.value = sqrtf(x.value)};
        error = isnormal(wanted.value) ? (int)random_below(&seed, 3) - 1 : 0;
        compare32((binary32){__cgpu_support_sqrt32_stepped(x.raw)}, wanted, x.value, NAN);
    }
}

/// Vulkan allows a reciprocal root 2 units.
START_TEST(roots_invert_rightly) {
    for (int i = 0; i < TRIALS; i++) {
        binary32 root = {.value = sqrtf((binary32){(uint32_t)random_real(8, 23)}.value)};
        if (i < 4096) root.raw = (binary32){.value = 2}.raw - (uint32_t)i;
        for (error = -2; error <= 2; error++)
            compare32((binary32){__cgpu_support_invert_root(root.raw)}, (binary32){.value = 1 / root.value}, 1,
                      root.value);
    }
}

static void check_words(uint32_t x, uint32_t y) {
    uint32_t reciprocal = __cgpu_support_reciprocal(y);
    if (__cgpu_support_quotient(x, y, reciprocal) != x / y || __cgpu_support_remainder(x, y, reciprocal) != x % y)
        ck_abort_msg("%u by %u is wrong at an error of %d", x, y, error);
}

/// The greatest dividends magnify the reciprocal's error most.
START_TEST(words_divide_exactly) {
    for (uint32_t i = 1; i < TRIALS / 10; i++) {
        const uint32_t divisors[] = {i, -i, UINT32_MAX / i, UINT32_MAX / (i + 1) + 1,
                                     (uint32_t)random_next(&seed) >> random_below(&seed, 32) | 2};
        for (size_t j = 0; j < sizeof divisors / sizeof *divisors; j++) {
            FOR_EACH_ERROR {
                check_words(UINT32_MAX, divisors[j]);
                check_words(UINT32_MAX - UINT32_MAX % divisors[j] - (uint32_t)random_below(&seed, 2), divisors[j]);
            }
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, any_operands_round_as_the_hosts_do);
    tcase_add_loop_test(tests, quotients_next_to_ties_round_rightly, 0, 2);
    tcase_add_loop_test(tests, roots_next_to_ties_round_rightly, 0, 2);
    tcase_add_test(tests, close_roots_step_to_the_right_one);
    tcase_add_test(tests, roots_invert_rightly);
    tcase_add_test(tests, words_divide_exactly);
    tcase_add_loop_test(tests, every_significand_has_the_right_root, 0, 2);
}
