#include "kernels/parse_float.h"
#include "run.h"
#include "test/libc/device.h"

#include <math.h>

// clang-format off
static const char *const edges[] = {
    // Non-numbers, and numbers that stop early.
    "", "-", ".", "e5", "abc", "nan", "-NaN(12)", "inf", "+Infinity", "infinit", "1e", "1e+x", "0x", " \t-.5kg", "-0",
    // Halfway between two floats, two doubles and two binary128s, and just beyond.
    "16777217", "16777219", "16777217.0000001", "9007199254740993", "9007199254740993.00000000000000000000001",
    "10384593717069655257060992658440193", "10384593717069655257060992658440195", "0x1.000001p0", "0x1.00000000000008p0",
    // The ends of each range.
    "3.4028235e38", "3.4028236e38", "1e-45", "7e-46", "1.7976931348623158e308", "1.7976931348623159e308",
    "2.2250738585072011e-308", "2.4703282292062327e-324", "2.4703282292062328e-324",
    "1.18973149535723176508575932662800702e4932", "1.2e4932", "6.5e-4966", "3.2e-4966", "1e99999999999", "0e99999999999",
};
// clang-format on

/// The exact point halfway to the next float or double, or else just above it.
static void write_halfway(char *text, bool is_float) {
    double fraction = any_between(1, 2), low = ldexp(fraction, (int)any_below(120) - 60);
    quad sum = is_float ? (quad)(float)low + nextafterf((float)low, INFINITY) : (quad)low + nextafter(low, INFINITY);
    host_print_quad(text, NUMBER_SIZE, "%.150e", sum / 2);
    if (any_below(2)) strchr(text, 'e')[-1] = '1';
}

static void write_digits(char *text) {
    const int reaches[] = {10, 45, 330, 5000};
    for (uint32_t count = 2 + any_below(45), point = any_below(count), i = 0; i < count; i++)
        *text++ = (char)(i == point ? '.' : '0' + any_below(10));
    int reach = reaches[any_below(COUNT_OF(reaches))];
    sprintf(text, "e%d", (int)any_below(2 * reach) - reach);
}

void test_parse_float(void) {
    uint32_t count = scaled(2003, COUNT_OF(edges) + 6);
    struct number *numbers = HOST(struct number, count);
    for (size_t i = 0; i < count; i++) {
        if (i < COUNT_OF(edges))
            snprintf(numbers[i].text, NUMBER_SIZE, "%s", edges[i]);
        else if (i % 4 < 2)
            write_halfway(numbers[i].text, i % 2);
        else
            write_digits(numbers[i].text);
    }
    gpu_buffer *output = OUTPUT(struct parsed, count);
    LAUNCH(parse, gpu_launch_linear(count, 64), UPLOAD(numbers, count), output);
    const struct parsed *got = download(output);
    for (size_t i = 0; i < count; i++, got++) {
        char *text = numbers[i].text, *end;
        EXPECT(float_bits(got->as_float) == float_bits(strtof(text, &end)), "'%s' is the float %a", text,
               got->as_float);
        EXPECT_EQUAL(i, got->float_length, end - text);
        EXPECT(double_bits(got->as_double) == double_bits(strtod(text, &end)), "'%s' is %a", text, got->as_double);
        EXPECT_EQUAL(i, got->double_length, end - text);
        EXPECT(same_value(quad_of(got->as_f128), host_parse_quad(text, &end)), "'%s' has the bits %016lx%016lx", text,
               got->as_f128.high, got->as_f128.low);
        EXPECT_EQUAL(i, got->f128_length, end - text);
    }
}
