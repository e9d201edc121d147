// gpu/half.h, on every 16-bit value and around every point where rounding changes.
#include "device.h"
#include "test/support/test.h"

#include <gpu/half.h>
#include <math.h>

enum { SIGN = 0x8000, HALF = 0 };

static const struct format {
    int fraction_bits, bias;
    uint16_t infinity;
} formats[] = {{10, 15, 0x7c00}, {7, 127, 0x7f80}};

/// The value by IEEE 754's definition. The bits of infinity give the power of two after the largest value.
static double value_of(const struct format *format, int bits) {
    int unit = 1 << format->fraction_bits, field = bits / unit, fraction = bits % unit;
    return ldexp(field ? unit + fraction : fraction, (field ? field : 1) - format->bias - format->fraction_bits);
}

static float widen(int kind, uint16_t bits) {
    return kind == HALF ? gpu_half_to_float((gpu_half){bits}) : gpu_bfloat16_to_float((gpu_bfloat16){bits});
}

static uint16_t narrow_float(int kind, float value) {
    return kind == HALF ? gpu_half_from_float(value).bits : gpu_bfloat16_from_float(value).bits;
}

static uint16_t narrow_double(int kind, double value) {
    return kind == HALF ? gpu_half_from_double(value).bits : gpu_bfloat16_from_double(value).bits;
}

static void check_narrowing(int kind, double value, int want) {
    REQUIRE(narrow_double(kind, value) == want && narrow_double(kind, -value) == (want | SIGN), "double %a", value);
    float single = (float)value;
    if (single == value)
        REQUIRE(narrow_float(kind, single) == want && narrow_float(kind, -single) == (want | SIGN), "float %a", value);
}

START_TEST(converts_every_finite_value) {
    for (int bits = 0; bits < formats[_i].infinity; bits++) {
        double value = value_of(&formats[_i], bits), halfway = (value + value_of(&formats[_i], bits + 1)) / 2;
        REQUIRE(same_value(widen(_i, bits), value) && same_value(widen(_i, bits | SIGN), -value), "bits %#x", bits);
        check_narrowing(_i, value, bits);
        check_narrowing(_i, halfway, bits + bits % 2);
        check_narrowing(_i, nextafter(halfway, 0), bits);
        check_narrowing(_i, nextafter(halfway, INFINITY), bits + 1);
        check_narrowing(_i, nextafterf((float)halfway, 0), bits);
        check_narrowing(_i, nextafterf((float)halfway, INFINITY), bits + 1);
    }
}
END_TEST

START_TEST(keeps_what_is_not_finite) {
    uint16_t infinity = formats[_i].infinity;
    ck_assert(widen(_i, infinity) == INFINITY && widen(_i, infinity | SIGN) == -INFINITY);
    for (int bits = infinity + 1; bits < SIGN; bits++) ck_assert(isnan(widen(_i, bits)));
    for (int exponent = formats[_i].bias + 1; exponent <= DBL_MAX_EXP; exponent++) {
        check_narrowing(_i, ldexp(1.5, exponent), infinity);
        check_narrowing(_i, ldexp(1.5, -exponent - formats[_i].fraction_bits), 0);
    }
    ck_assert(isnan(widen(_i, narrow_float(_i, BIT_CAST(float, uint32_t, 0x7f800001)))));
    ck_assert(isnan(widen(_i, narrow_float(_i, BIT_CAST(float, uint32_t, UINT32_MAX)))));
    ck_assert(isnan(widen(_i, narrow_double(_i, BIT_CAST(double, uint64_t, 0x7ff0000000000001)))));
}
END_TEST

// A 16-bit value travels in the low bits of the register that a float would take.
float device___extendhfsf2(float), device___extendbfsf2(float), device___truncsfhf2(float), device___truncsfbf2(float);
float device___truncdfhf2(double), device___truncdfbf2(double);
double device___extendhfdf2(float);

static float in_register(uint32_t bits) { return BIT_CAST(float, uint32_t, bits); }
static uint16_t from_register(float value) { return (uint16_t)BIT_CAST(uint32_t, float, value); }

START_TEST(has_the_names_that_clang_calls) {
    ck_assert(device___extendhfsf2(in_register(0xc100)) == -2.5f);
    ck_assert(device___extendhfdf2(in_register(0xc100)) == -2.5);
    ck_assert(device___extendbfsf2(in_register(0xc020)) == -2.5f);
    ck_assert_uint_eq(from_register(device___truncsfhf2(-2.5f)), 0xc100);
    ck_assert_uint_eq(from_register(device___truncsfbf2(-2.5f)), 0xc020);
    ck_assert_uint_eq(from_register(device___truncdfhf2(1 + 0x1p-11 + 0x1p-50)), 0x3c01);
    ck_assert_uint_eq(from_register(device___truncdfbf2(1 + 0x1p-8 + 0x1p-50)), 0x3f81);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, converts_every_finite_value, 0, COUNT_OF(formats));
    tcase_add_loop_test(tests, keeps_what_is_not_finite, 0, COUNT_OF(formats));
    tcase_add_test(tests, has_the_names_that_clang_calls);
}
