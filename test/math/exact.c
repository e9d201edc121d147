// The functions with integer or pointer arguments or results, and the fused multiply-adds, against the host's libm.
#include <limits.h>
#include <math.h>

#include "functions.h"
#include "macros.h"
#include "samples.h"
#include "test/support/random.h"
#include "test/support/test.h"

enum { SAMPLES = 100000, FMA_SAMPLES = 1000000, SPECIAL_PAIRS = SPECIAL_VALUE_COUNT * SPECIAL_VALUE_COUNT };

#define UNARY(type, name) type name(type)
#define BINARY(type, name) type name(type, type)
#define TERNARY(type, name) type name(type, type, type)
#define TO_INT(type, name) int name(type)
#define TO_LONG(type, name) long name(type)
#define TO_LONG_LONG(type, name) long long name(type)
#define WITH_INT(type, name) type name(type, int)
#define WITH_LONG(type, name) type name(type, long)
#define FREXP(type, name) type name(type, int *)
#define MODF(type, name) type name(type, type *)
#define REMQUO(type, name) type name(type, type, int *)
#define NEXTTOWARD(type, name) type name(type, device_long_double)
#define SINCOS(type, name) void name(type, type *, type *)
#define FROM_TEXT(type, name) type name(const char *)
DECLARE_FORMS(UNARY, sin);
DECLARE_FORMS(UNARY, cos);
DECLARE_FORMS(BINARY, copysign);
DECLARE_FORMS(BINARY, nextafter);
DECLARE_FORMS(TERNARY, fma);
DECLARE_FORMS(TO_INT, ilogb);
DECLARE_FORMS(TO_LONG, lrint);
DECLARE_FORMS(TO_LONG, lround);
DECLARE_FORMS(TO_LONG_LONG, llrint);
DECLARE_FORMS(TO_LONG_LONG, llround);
DECLARE_FORMS(WITH_INT, ldexp);
DECLARE_FORMS(WITH_INT, scalbn);
DECLARE_FORMS(WITH_LONG, scalbln);
DECLARE_FORMS(FREXP, frexp);
DECLARE_FORMS(MODF, modf);
DECLARE_FORMS(REMQUO, remquo);
DECLARE_FORMS(NEXTTOWARD, nexttoward);
DECLARE_FORMS(SINCOS, sincos);
DECLARE_FORMS(FROM_TEXT, nan);
TERNARY(float, device___cgpu_soft_fmaf);
TERNARY(double, device___cgpu_soft_fma);

/// Each test's loop index is one of the three forms. The host's double functions are the reference for long double.
enum { LONG_DOUBLE = WIDTH_COUNT, FORM_COUNT };

static real_width width_of(int form) { return form == FLOAT ? FLOAT : DOUBLE; }

#define DEVICE(name, ...) \
    (_i == FLOAT ? device_##name##f(__VA_ARGS__) : (_i == DOUBLE ? device_##name : device_##name##l)(__VA_ARGS__))
#define HOST(name, ...) (_i == FLOAT ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

/// Check's own assertions write a record even when they hold, which is too slow for millions.
#define EXPECT(condition)                                                       \
    do {                                                                        \
        if (!(condition)) ck_abort_msg("%s: x = %a, y = %a", #condition, x, y); \
    } while (0)
#define EXPECT_AS_HOST(name, ...) EXPECT(is_same(DEVICE(name, __VA_ARGS__), HOST(name, __VA_ARGS__)))

/// Runs the statement that follows for every two special values as `x` and `y`, and then for seeded samples.
#define FOR_EACH_INPUT() \
    uint64_t state = 4;  \
    double x, y;         \
    for (int index = 0; next_input(width_of(_i), index, &state, &x, &y); index++)

static bool next_input(real_width width, int index, uint64_t *state, double *x, double *y) {
    bool is_special = index < SPECIAL_PAIRS;
    *x = is_special ? special_value(width, index / SPECIAL_VALUE_COUNT) : sample_value(width, 1e3, state);
    *y = is_special ? special_value(width, index % SPECIAL_VALUE_COUNT) : sample_value(width, 1e3, state);
    return index < SPECIAL_PAIRS + SAMPLES;
}

// NOLINTBEGIN(bugprone-narrowing-conversions): each argument is a value of the width under test.

START_TEST(macros_agree_with_the_host) {
    for (int i = 0; i < MATH_CONSTANT_COUNT; i++)
        ck_assert_msg(is_same(device_MATH_CONSTANTS[i], MATH_CONSTANTS[i]), "constant %d differs", i);
    FOR_EACH_INPUT() { EXPECT(device_classify(x, y) == classify(x, y)); }
}
END_TEST

START_TEST(signs_and_neighbors) {
    FOR_EACH_INPUT() {
        EXPECT_AS_HOST(copysign, x, y);
        EXPECT_AS_HOST(nextafter, x, y);
        EXPECT_AS_HOST(nexttoward, x, y);
        EXPECT_AS_HOST(nexttoward, x, nextafter(x, y));
    }
    ck_assert(isnan(DEVICE(nan, "")) && isnan(DEVICE(nan, "0x12")));
}
END_TEST

static long to_long(double whole) { return fabs(whole) < 0x1p63 ? (long)whole : LONG_MIN; }

START_TEST(rounding_to_integers) {
    FOR_EACH_INPUT() {
        EXPECT(DEVICE(lrint, x) == to_long(rint(x)) && DEVICE(llrint, x) == to_long(rint(x)));
        EXPECT(DEVICE(lround, x) == to_long(round(x)) && DEVICE(llround, x) == to_long(round(x)));
    }
}
END_TEST

START_TEST(taking_apart) {
    FOR_EACH_INPUT() {
        int exponent = 1, host_exponent = 0;
        EXPECT(is_same(DEVICE(frexp, x, &exponent), frexp(x, &host_exponent)) && exponent == host_exponent);
        EXPECT(DEVICE(ilogb, x) == (x == 0 || isnan(x) ? INT_MIN : ilogb(x)));

        float float_whole = 0;
        double whole = 0, host_whole;
        double fraction =
            _i == FLOAT ? device_modff(x, &float_whole) : (_i == DOUBLE ? device_modf : device_modfl)(x, &whole);
        EXPECT(is_same(fraction, modf(x, &host_whole)) && is_same(_i == FLOAT ? float_whole : whole, host_whole));
    }
}
END_TEST

START_TEST(scaling) {
    const long extremes[] = {INT_MIN, INT_MAX, LONG_MIN, LONG_MAX, 1L << 32, -(1L << 32)};
    int reach = 3 * max_exponent_of(width_of(_i));
    FOR_EACH_INPUT() {
        int exponent = (int)random_between(&state, -reach, reach);
        EXPECT_AS_HOST(ldexp, x, exponent);
        EXPECT_AS_HOST(scalbn, x, exponent);
        EXPECT_AS_HOST(scalbln, x, exponent);
        EXPECT_AS_HOST(scalbln, x, extremes[index % (sizeof extremes / sizeof extremes[0])]);
    }
}
END_TEST

// The host keeps only three bits of the quotient, so MPFR is the reference.
START_TEST(remainder_and_quotient) {
    MPFR_DECL_INIT(dividend, 53);
    MPFR_DECL_INIT(divisor, 53);
    MPFR_DECL_INIT(rest, 53);
    FOR_EACH_INPUT() {
        mpfr_set_d(dividend, x, MPFR_RNDN);
        mpfr_set_d(divisor, y, MPFR_RNDN);
        long long_quotient = 0;
        mpfr_remquo(rest, &long_quotient, dividend, divisor, MPFR_RNDN);
        int quotient = 1;
        EXPECT(is_same(DEVICE(remquo, x, y, &quotient), mpfr_get_d(rest, MPFR_RNDN)));
        EXPECT(quotient == (mpfr_nan_p(rest) ? 0 : long_quotient % (1L << 31)));
    }
}
END_TEST

START_TEST(sincos_is_sin_and_cos) {
    FOR_EACH_INPUT() {
        float float_sine, float_cosine;
        double sine, cosine;
        if (_i == FLOAT) {
            device_sincosf(x, &float_sine, &float_cosine);
            sine = float_sine;
            cosine = float_cosine;
        } else {
            (_i == DOUBLE ? device_sincos : device_sincosl)(x, &sine, &cosine);
        }
        EXPECT(is_same(sine, DEVICE(sin, x)) && is_same(cosine, DEVICE(cos, x)));
    }
}
END_TEST

static void check_fma(int _i, double x, double y, double z) {
    double expected = HOST(fma, x, y, z);
    double soft = _i == FLOAT ? device___cgpu_soft_fmaf(x, y, z) : device___cgpu_soft_fma(x, y, z);
    if (!is_same(soft, expected) || !is_same(DEVICE(fma, x, y, z), expected))
        ck_abort_msg("fma(%a, %a, %a) is %a; the software form gave %a", x, y, z, expected, soft);
}

/// Keeps only some leading digits, so that products are often exact or halfway between two numbers.
static double shorten(real_width width, double x, uint64_t *state) {
    int exponent, digits = 1 + (int)random_below(state, precision_of(width));
    double significand = frexp(x, &exponent);
    return round_to(width, ldexp(trunc(ldexp(significand, digits)), exponent - digits));
}

START_TEST(fused_multiply_add) {
    real_width width = width_of(_i);
    for (int i = 0; i < SPECIAL_PAIRS * SPECIAL_VALUE_COUNT; i++)
        check_fma(_i, special_value(width, i % SPECIAL_VALUE_COUNT),
                  special_value(width, i / SPECIAL_VALUE_COUNT % SPECIAL_VALUE_COUNT),
                  special_value(width, i / SPECIAL_PAIRS));
    uint64_t state = 5;
    for (int i = 0; i < FMA_SAMPLES / 4; i++) {
        double x = sample_value(width, 8, &state), y = sample_value(width, 8, &state);
        if (i % 2) {
            x = shorten(width, x, &state);
            y = shorten(width, y, &state);
        }
        int shift = (int)(precision_of(width) * random_between(&state, -4, 4));
        check_fma(_i, x, y, 0);
        check_fma(_i, x, y, sample_encoding(width, &state));
        check_fma(_i, x, y, shorten(width, -x * y, &state));
        check_fma(_i, x, y, shorten(width, ldexp(x * y * random_between(&state, -2, 2), shift), &state));
    }
}
END_TEST

// NOLINTEND(bugprone-narrowing-conversions)

void add_tests(TCase *tests) {
    const TTest *all[] = {signs_and_neighbors,    rounding_to_integers,  taking_apart,      scaling,
                          remainder_and_quotient, sincos_is_sin_and_cos, fused_multiply_add};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) tcase_add_loop_test(tests, all[i], 0, FORM_COUNT);
    tcase_add_loop_test(tests, macros_agree_with_the_host, 0, WIDTH_COUNT);
}
