// The formatter, against glibc's.
#include "host/print/printer.h"
#include "common/conversion.h"
#include "test/host/rig.h"
#include "test/support/random.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

struct record {
    uint64_t words[2048];
    size_t count;
};

static void put_string(struct record *record, const void *bytes, size_t size) {
    record->words[record->count++] = bytes ? size : WIRE_NULL_STRING;
    if (bytes) memcpy(record->words + record->count, bytes, size);
    record->count += bytes ? (size + 7) / 8 : 0;
}

/// Writes a record with an inline format, as a kernel would.
static void encode(struct record *record, const char *format, va_list arguments) {
    record->count = 1;
    put_string(record, format, strlen(format));
    for (const char *at = format; (at = strchr(at, '%'));) {
        struct conversion conversion;
        at = conversion_read(at + 1, &conversion);
        if (conversion.width == CONVERSION_FROM_ARGUMENT)
            record->words[record->count++] = (uint32_t)va_arg(arguments, int);
        if (conversion.precision == CONVERSION_FROM_ARGUMENT)
            record->words[record->count++] = (uint32_t)va_arg(arguments, int);
        enum conversion_argument argument = conversion_argument(&conversion);
        if (argument == ARGUMENT_STRING) {
            const void *string = va_arg(arguments, const void *);
            put_string(record, string, !string ? 0 : conversion.bytes == 8 ? wcslen(string) * 4 : strlen(string));
        } else if (argument == ARGUMENT_REAL) {
            double value = va_arg(arguments, double);
            memcpy(&record->words[record->count++], &value, sizeof value);
        } else if (argument != ARGUMENT_NONE) {
            record->words[record->count++] = va_arg(arguments, uint64_t);
        }
    }
    record->words[0] = record->count;
}

static void collect(void *data, gpu_output output, const char *text, size_t length) {
    (void)output;
    text_append(data, text, length);
}

static struct print_format *find_none(void *data, uint32_t number) {
    (void)data, (void)number;
    return NULL;
}

static struct text printed;

/// Gives the number of damaged records.
static uint64_t print_words(const uint64_t *words, size_t count) {
    struct printer printer = {.print = collect, .print_data = &printed, .find_format = find_none};
    size_t used;
    printed.length = 0;
    text_append(&printed, "", 0);
    REQUIRE_OK(printer_print(&printer, words, count, &used));
    printer_finish(&printer);
    return printer.damaged;
}

static void print_list(const char *format, va_list arguments) {
    static struct record record;
    encode(&record, format, arguments);
    if (print_words(record.words, record.count)) ck_abort_msg("%s counts as damaged", format);
}

static const char *print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_list(format, arguments);
    va_end(arguments);
    return printed.data;
}

/// Integers are passed as 64 bits, whatever the format's size: the bits above it must not matter.
static void compare(const char *format, ...) {
    static char expected[16384];
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = vsnprintf(expected, sizeof expected, format, arguments);
    print_list(format, again);
    va_end(again);
    va_end(arguments);
    if ((size_t)length != printed.length || memcmp(expected, printed.data, printed.length) != 0)
        ck_abort_msg("%s gave [%.300s], and glibc [%.300s]", format, printed.data, expected);
}

static void random_format(uint64_t *seed, char format[32], const char *size, char letter) {
    char *at = format;
    *at++ = '%';
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (random_below(seed, 4) == 0) *at++ = *flag;
    if (random_below(seed, 2)) at += sprintf(at, "%d", 1 + (int)random_below(seed, 30));
    if (random_below(seed, 3)) at += sprintf(at, ".%d", (int)random_below(seed, random_below(seed, 20) ? 23 : 1100));
    sprintf(at, "%s%c", size, letter);
}

START_TEST(integers_characters_pointers_and_strings) {
    static const char *const sizes[] = {"", "hh", "h", "l", "ll", "z", "j", "t"}, *const strings[] = {NULL, "", "a",
                                                                                                      "some words"};
    uint64_t seed = 1;
    for (int i = 0; i < 30000; i++) {
        char format[32], letter = "diouxXbBcps"[random_below(&seed, 11)];
        random_format(&seed, format, strchr("cps", letter) ? "" : sizes[random_below(&seed, 8)], letter);
        uint64_t edge = (UINT64_C(1) << random_below(&seed, 64)) - random_below(&seed, 2);
        if (letter == 's')
            compare(format, strings[random_below(&seed, 4)]);
        else
            compare(format, i % 3 ? random_next(&seed) >> random_below(&seed, 64) : i % 2 ? edge : -edge);
    }
}

static double random_real(uint64_t *seed) {
    static const double edges[] = {0,      DBL_TRUE_MIN, DBL_MIN, DBL_MAX,  INFINITY,  NAN,    0.5,    1.5,
                                   2.5,    9.5,          0.05,    999999.5, 0.9999995, 0.0001, 0x1p52, 0x1p53,
                                   0x1p64, 1e15,         1e22,    0x1p-76,  0x1p-75,   0x1p-64};
    uint64_t bits = random_next(seed);
    double any, sign = bits & 1 ? -1 : 1;
    memcpy(&any, &bits, sizeof any);
    switch (random_below(seed, 8)) {
    case 0: return any;
    case 1: return sign * edges[random_below(seed, sizeof edges / sizeof *edges)];
    case 2: return sign * ldexp((double)random_below(seed, 4096), -(int)random_below(seed, 22)); // Ties.
    case 3: return sign * nextafter(pow(10, (int)random_below(seed, 40) - 20), bits & 2 ? 0 : INFINITY);
    case 4: return sign * (double)(random_below(seed, 2000) * 5) * pow(10, (int)random_below(seed, 20)); // More ties.
    case 5: return sign * (double)(random_below(seed, 400) * 5) * pow(10, (int)random_below(seed, 610) - 307);
    default: return sign * ldexp(random_between(seed, 1, 2), (int)random_below(seed, 260) - 110);
    }
}

/// Where %#g rounds up into the exponent style, C keeps the zeros after the point, and glibc 2.36 does not.
static bool glibc_drops_zeros(const char *format, double value) {
    char text[256];
    return strchr(format, '#') && strpbrk(format, "gG") && snprintf(text, sizeof text, format, value) > 0 &&
           strcasestr(text, "1.e+");
}

START_TEST(reals) {
    ck_assert_str_eq(print("%#g %#.2G %#.1g %#.0g", 999999.5, 99.5, 9.5, 1e20), "1.00000e+06 1.0E+02 1.e+01 1.e+20");
    uint64_t seed = 2;
    for (int left = getenv("CGPU_TEST_LONG") ? 5000000 : 60000; left > 0; left--) {
        char format[32], letter = "fffFeEgGaA"[random_below(&seed, 10)];
        random_format(&seed, format, random_below(&seed, 8) ? "" : "l", letter);
        double value = random_real(&seed);
        if (!glibc_drops_zeros(format, value)) compare(format, value);
    }
}

START_TEST(whole_calls) {
    static char long_text[4097];
    memset(long_text, 'x', sizeof long_text - 1);
    compare("");
    compare("100%% of %5%|%y|%s|", long_text);
    compare("%*d|%-*d|%.*f|%*.*s|%'d", -6, 1L, 4, 2L, -1, 0.5, 7, 2, "abc", 1234567L);
    compare("%.*s", 1 << 20, long_text);
    compare("%ls|%5lc|%.2ls|%ls", L"wide", (uint64_t)'w', L"abc", (wchar_t *)NULL);
#define TEN(...)                                                                                            \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
        __VA_ARGS__, __VA_ARGS__
#define FOUR "%zu %hhd %a %s "
    compare(FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR, TEN(SIZE_MAX, 200L, 0.1, "s"));
    ck_assert_str_eq(print("%Lf|%", 1.5), "1.500000|");
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    compare("%ls|%12ls|%.4ls|%lc", L"\u00e9\u20ac\U0001f600", L"\u00e9\u20ac", L"\u00e9\u20ac", (uint64_t)0x20ac);
}

START_TEST(percent_n_writes_nothing_and_widths_are_bounded) {
    int target = 7;
    ck_assert_str_eq(print("ab%n%d", &target, 5L), "ab5");
    ck_assert_int_eq(target, 7);
    ck_assert_uint_eq(strlen(print("%99999999999999d", 1L)), 8192);
    ck_assert_uint_eq(strlen(print("%*d", INT32_MIN, 1L)), 8192);
    ck_assert_uint_eq(strlen(print("%.*d", INT32_MAX, 1L)), 8192);
    ck_assert_uint_eq(strlen(print("%.*f", INT32_MAX, -DBL_MAX)), 1 + 309 + 1 + 8192);
}

START_TEST(a_damaged_record_is_skipped_whole) {
    const uint64_t raw = (uint64_t)WIRE_RAW_STDOUT << 32, format = 'a' | '%' << 8 | 'd' << 16;
    const uint64_t words[] = {3 | raw,
                              1,
                              'x', // Sound.
                              3,
                              3,
                              format, // Lacks its argument.
                              3 | raw,
                              9,
                              'y', // Its string is too long.
                              2,
                              WIRE_NULL_STRING,       // Has no format.
                              1 | UINT64_C(77) << 32, // Has an unknown one.
                              4,
                              3,
                              format,
                              5, // Sound.
                              9 | raw,
                              1,
                              'z'}; // Passes the end.
    ck_assert_uint_eq(print_words(words, sizeof words / sizeof *words), 4);
    ck_assert_str_eq(printed.data, "xa5");
}

static struct print_format numbered[] = {{.text = "%d\n", .output = GPU_STDOUT},
                                         {.text = "%*d!", .output = GPU_STDOUT},
                                         {.text = "late %d", .output = GPU_STDOUT},
                                         {.text = "error %d", .output = GPU_STDERR}};

static struct print_format *find_numbered(void *data, uint32_t number) {
    (void)data;
    return &numbered[number - WIRE_FIRST_FORMAT];
}

static void collect_checking_output(void *data, gpu_output output, const char *text, size_t length) {
    ck_assert((output == GPU_STDERR) == (memmem(text, length, "error", strlen("error")) != NULL));
    collect(data, output, text, length);
}

/// Threads share a long run, and each must hand back at a wide text, a new format, stderr and damage.
START_TEST(a_long_run_keeps_its_order) {
    enum {
        RECORDS = 50000,
        WIDE = 8000,
        WIDE_FROM = 2000,
        WIDE_TO = 2700,
        LATE = 30000,
        DAMAGED = 40000,
        ERROR = 45000
    };
    static uint64_t words[3 * RECORDS];
    struct text expected = {0}, got = {0};
    size_t count = 0, used;
    for (int i = 0; i < RECORDS; i++) {
        bool wide = i == 0 || (i >= WIDE_FROM && i < WIDE_TO), damaged = _i == 1 && i == DAMAGED;
        uint64_t format = wide ? 1 : _i == 0 && i == LATE ? 2 : _i == 2 && i == ERROR ? 3 : 0;
        words[count++] = (format + WIRE_FIRST_FORMAT) << 32 | (wide ? 3 : damaged ? 1 : 2);
        if (damaged) continue;
        if (wide) words[count++] = WIDE;
        words[count++] = (uint64_t)i;
        text_printf(&expected, numbered[format].text, wide ? WIDE : i, i);
    }
    struct printer printer = {.print = collect_checking_output, .print_data = &got, .find_format = find_numbered};
    REQUIRE_OK(printer_print(&printer, words, count, &used));
    printer_finish(&printer);
    ck_assert_uint_eq(used, count);
    ck_assert_uint_eq(printer.damaged, _i == 1);
    ck_assert(got.length == expected.length && memcmp(got.data, expected.data, got.length) == 0);
    text_free(&got);
    text_free(&expected);
}

void add_printer_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_long_run_keeps_its_order, 0, 3);
    tcase_add_test(tests, integers_characters_pointers_and_strings);
    tcase_add_test(tests, reals);
    tcase_add_test(tests, whole_calls);
    tcase_add_test(tests, percent_n_writes_nothing_and_widths_are_bounded);
    tcase_add_test(tests, a_damaged_record_is_skipped_whole);
}
