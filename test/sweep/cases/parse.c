// The functions that read numbers, against glibc.
#include "test/sweep/case.h"

#include <inttypes.h>
#include <stdlib.h>

#ifndef __CGPU__
#include <math.h>

static const char *const leads[] = {"", "-", "+", " \t\n-"};

static void integer_texts(struct draw *draw) {
    static const char *const special[] = {"",
                                          "0",
                                          "x",
                                          "0x",
                                          "0x1F",
                                          "0Xg",
                                          "017",
                                          "08",
                                          "zZ",
                                          "-1",
                                          "1 2",
                                          "2147483647",
                                          "2147483648",
                                          "9223372036854775807",
                                          "9223372036854775808",
                                          "9223372036854775809",
                                          "18446744073709551615",
                                          "18446744073709551616",
                                          "0xffffffffffffffff",
                                          "0x10000000000000000"};
    static const int bases[] = {0, 2, 8, 10, 16, 36};
    static const char *const alphabets[] = {"01", "0123456789", "0123456789acdefACDEF", "0x7zZ"};
    char *text = draw->input->text;
    APPEND(draw, text, 1, leads);
    if (draw->is_special) {
        APPEND(draw, text, 1, special);
    } else {
        size_t length = choose(draw, choose(draw, 8) ? 22 : 70);
        random_text(draw->seed, text + strlen(text), length, CHOOSE(draw, alphabets));
    }
    GIVE(draw, draw->is_special || choose(draw, 2) ? CHOOSE(draw, bases) : 2 + (int)choose(draw, 35));
}

/// The exact digits of a point that is halfway between two floats or two doubles, or of its neighbor in binary128.
static void write_halfway(struct draw *draw, char *text) {
    float single = fabsf(random_float(draw->seed));
    double value = fabs(random_double(draw->seed));
    quad halfway = choose(draw, 2) ? ((quad)single + nextafterf(single, INFINITY)) / 2
                                   : ((quad)value + nextafter(value, INFINITY)) / 2;
    uint128 bits = BIT_CAST(uint128, quad, halfway) + choose(draw, 3) - 1;
    host_print_quad(text, SECOND_TEXT, choose(draw, 8) ? "%.60e" : "%.770e", BIT_CAST(quad, uint128, bits));
}

static void real_texts(struct draw *draw) {
    static const char *const special[] = {"",
                                          ".",
                                          "0",
                                          "0.",
                                          ".5e",
                                          "1e+",
                                          "1e5x",
                                          "0x",
                                          "0x.8p",
                                          "0x1.8p-1074",
                                          "0x1p-150",
                                          "0x1.ffffffp127",
                                          "inf",
                                          "INFINITY",
                                          "infinit",
                                          "nan",
                                          "NaN(12)",
                                          "nan(",
                                          "1e23",
                                          "9007199254740993",
                                          "3.4028235677973366e38",
                                          "1.7976931348623159e308",
                                          "2.4703282292062328e-324",
                                          "2.2250738585072011e-308",
                                          "1.2e4932",
                                          "3.3e-4966",
                                          "1e99999999999999999999",
                                          "0e99999999999999999999",
                                          "1e-99999"};
    static const char *const formats[] = {"%.3g", "%.9g", "%.17g", "%.36g", "%a"};
    char *text = draw->input->text;
    APPEND(draw, text, 1, leads);
    text += strlen(text);
    if (draw->is_special) {
        APPEND(draw, text, 1, special);
    } else if (choose(draw, 3) == 0) {
        write_halfway(draw, text);
    } else {
        quad value = choose(draw, 4) ? random_double(draw->seed) : random_quad(draw->seed);
        host_print_quad(text, SECOND_TEXT, CHOOSE(draw, formats), value < 0 ? -value : value);
    }
}
#endif

#define PARSER(name, inputs, host_name, ...)                                 \
    CASE(name, FROM(inputs), .has_text = true) {                             \
        char *end;                                                           \
        PUT(DEVICE_OR_HOST(name, host_name)(in->text, &end, ##__VA_ARGS__)); \
        PUT(end - in->text);                                                 \
    }
#define INTEGER_PARSER(name) PARSER(name, integer_texts, name, IN(0, int))
INTEGER_PARSER(strtol)
INTEGER_PARSER(strtoll)
INTEGER_PARSER(strtoul)
INTEGER_PARSER(strtoull)
INTEGER_PARSER(strtoimax)
INTEGER_PARSER(strtoumax)
PARSER(strtof, real_texts, strtof)
PARSER(strtod, real_texts, strtod)
PARSER(strtold, real_texts, strtod)
PARSER(gpu_f128_parse, real_texts, host_parse_quad)

// NOLINTBEGIN(cert-err34-c,bugprone-unchecked-string-to-number-conversion): these are under test.
CASE(atoi, FROM(integer_texts), .has_text = true) { PUT(atoi(in->text)); }
CASE(atol, FROM(integer_texts), .has_text = true) { PUT(atol(in->text)); }
CASE(atoll, FROM(integer_texts), .has_text = true) { PUT(atoll(in->text)); }
CASE(atof, FROM(real_texts), .has_text = true) { PUT(atof(in->text)); }
// NOLINTEND(cert-err34-c,bugprone-unchecked-string-to-number-conversion)
