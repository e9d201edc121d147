// snprintf and gpu_f128_print against glibc's formatter.
#include "compare.h"
#include "inputs.h"
#include "test/support/test.h"

#include <limits.h>
#include <locale.h>
#include <wchar.h>

// With no format attribute, since some of these formats are wrong on purpose.
int device_snprintf(char *, size_t, const char *, ...);
int device_sprintf(char *, const char *, ...);

enum { AMPLE = 2048, FORMAT_SIZE = 48 };

static void require_agreement(const char *fault) { REQUIRE(!fault, "%s", fault); }

/// Writes a conversion with random flags, width and precision, and one of `letters`.
static char *random_format(uint64_t *seed, char *format, const char *modifier, const char *letters) {
    char flags[4], letter[2];
    char *next = format + sprintf(format, "%%%s", random_text(seed, flags, random_below(seed, 4), "-+ #0"));
    if (random_below(seed, 2)) next += sprintf(next, "%d", 1 + (int)random_below(seed, 40));
    if (random_below(seed, 4))
        next += sprintf(next, ".%.0d", (int)random_below(seed, random_below(seed, 16) ? 22 : 1200));
    sprintf(next, "%s%s", modifier, random_text(seed, letter, 1, letters));
    return format;
}

static size_t random_size(uint64_t *seed) { return random_below(seed, 4) ? AMPLE : random_below(seed, 30); }

/// Any double, or a short decimal or binary fraction, where the ties and the carries are.
static double random_real(uint64_t *seed) {
    double scale = 1;
    for (uint64_t places = random_below(seed, 9); places; places--) scale *= 10;
    switch (random_below(seed, 5)) {
    case 0: return (double)random_below(seed, 100000) / scale;
    case 1: return (double)random_below(seed, 4096) / 64 * scale;
    case 2: return scale / 10000 * (1 - 1 / (double)(1 + random_below(seed, 100000000)));
    default: return random_double(seed);
    }
}

START_TEST(formats_integers) {
    static const char *const modifiers[] = {"hh", "h", "", "l", "ll", "j", "z", "t"};
    uint64_t seed = 1;
    char format[FORMAT_SIZE];
    for (size_t i = 0; i < 100000; i++) {
        size_t size = random_size(&seed), modifier = i % COUNT_OF(modifiers);
        uint64_t value = (uint64_t)random_integer(&seed);
        random_format(&seed, format, modifiers[modifier], "diouxXbB");
        require_agreement(modifier < 3 ? compare_format(size, format, (int)value)
                                       : compare_format(size, format, value));
    }
}
END_TEST

START_TEST(formats_reals) {
    uint64_t seed = 2;
    char format[FORMAT_SIZE];
    for (int i = 0; i < 200000; i++) {
        size_t size = random_size(&seed);
        random_format(&seed, format, i % 8 ? "" : "l", "aAeEfFgG");
        double value = random_real(&seed);
        if (!glibc_may_drop_zeros(format, value)) require_agreement(compare_format(size, format, value));
    }
}
END_TEST

// C defines these as %#e with one digit less.
START_TEST(keeps_the_zeros_that_glibc_drops) {
    char text[64];
    device_snprintf(text, sizeof text, "%#g %#.2G %#.1g %#.0g", 999999.5, 99.5, 9.5, 1e20);
    ck_assert_str_eq(text, "1.00000e+06 1.0E+02 1.e+01 1.e+20");
}
END_TEST

START_TEST(formats_text_and_pointers) {
    static const char *const strings[] = {NULL, "", "a", "several \xff words"};
    static const wchar_t *const wide_strings[] = {NULL, L"", L"wide", L"caf\xe9 \x20ac\x1f600"};
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    uint64_t seed = 3;
    char format[FORMAT_SIZE];
    for (int i = 0; i < 10000; i++) {
        size_t size = random_size(&seed);
        require_agreement(compare_format(size, random_format(&seed, format, "", "s"), strings[i % 4]));
        require_agreement(compare_format(size, random_format(&seed, format, "l", "s"), wide_strings[i % 4]));
        require_agreement(compare_format(size, random_format(&seed, format, "", "c%"), i));
        require_agreement(compare_format(size, random_format(&seed, format, "l", "c"), (wint_t)i % 200));
        void *pointer = (void *)(uintptr_t)random_integer(&seed);
        require_agreement(compare_format(size, random_format(&seed, format, "", "p"), pointer));
    }
}
END_TEST

START_TEST(takes_counts_from_arguments) {
    for (int width = -12; width <= 12; width++)
        for (int precision = -3; precision <= 8; precision++)
            require_agreement(compare_format(AMPLE, "<%0*.*d|%*.*f|%.*a|%*.*s>", width, precision, -42, width,
                                             precision, 2.5, precision, 0.1, width, precision, "string"));
}
END_TEST

START_TEST(handles_odd_formats) {
    static const char *const formats[] = {"", "plain", "%", "text %5", "%y and %5y", "%'d", "%2147483648d"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) require_agreement(compare_format(AMPLE, formats[i], 1234567));
    char text[32];
    int untouched = 7;
    ck_assert_int_eq(device_sprintf(text, "ab%n%d", &untouched, 5), 3);
    ck_assert_str_eq(text, "ab5");
    ck_assert_int_eq(untouched, 7);
    ck_assert_int_eq(device_snprintf(text, sizeof text, "%1$d", 5), -1);
    ck_assert_int_eq(device_snprintf(text, sizeof text, "%*1$d", 5, 6), -1);
}
END_TEST

START_TEST(counts_huge_fields) {
    char text[8];
    ck_assert_int_eq(device_snprintf(text, sizeof text, "%.*f", INT_MAX - 2, 0.25), INT_MAX);
    ck_assert_str_eq(text, "0.25000");
    ck_assert_int_eq(device_snprintf(NULL, 0, "%*d.", INT_MAX - 1, 1), INT_MAX);
    ck_assert_int_eq(device_snprintf(NULL, 0, "%*d..", INT_MAX - 1, 1), -1);
    ck_assert_int_eq(device_snprintf(NULL, 0, "%*d", INT_MIN, 1), -1);
    ck_assert_int_eq(device_snprintf(NULL, 0, "%.*e", INT_MAX, 1.0), -1);
    ck_assert_int_eq(device_snprintf(NULL, 0, "%.*a", INT_MAX, 1.0), -1);
    ck_assert_int_eq(device_snprintf(NULL, 0, "%.*g", INT_MAX, 0.5), 3);
}
END_TEST

START_TEST(prints_binary128) {
    uint64_t seed = 4;
    for (int i = 0; i < 8000; i++) {
        int precision = (int)random_below(&seed, i % 64 ? 45 : 12000) - 1;
        require_agreement(compare_quad_format(precision, "aAeEfFgG"[i % 8], random_quad(&seed)));
    }
    require_agreement(compare_quad_format(0, 'f', quad_of((gpu_f128){UINT64_MAX, 0x7ffeffffffffffff})));
    require_agreement(compare_quad_format(12000, 'e', quad_of((gpu_f128){UINT64_MAX, 0x0001ffffffffffff})));
}
END_TEST

START_TEST(prints_binary128_in_a_field_or_refuses) {
    static const char *const refused[] = {"", "g", "%", "%d", "%s", "%*g", "%.*g", "%g ", " %g", "%g%g"};
    char text[16];
    ck_assert_int_eq(device_gpu_f128_print(text, sizeof text, "%+08.2f", f128_of(1.125)), 8);
    ck_assert_str_eq(text, "+0001.12");
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        ck_assert_int_eq(device_gpu_f128_print(text, sizeof text, refused[i], f128_of(1)), -1);
        ck_assert_str_eq(text, "");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, formats_integers);
    tcase_add_test(tests, formats_reals);
    tcase_add_test(tests, keeps_the_zeros_that_glibc_drops);
    tcase_add_test(tests, formats_text_and_pointers);
    tcase_add_test(tests, takes_counts_from_arguments);
    tcase_add_test(tests, handles_odd_formats);
    tcase_add_test(tests, counts_huge_fields);
    tcase_add_test(tests, prints_binary128);
    tcase_add_test(tests, prints_binary128_in_a_field_or_refuses);
}
