// printf, which the host formats, against snprintf in the same kernel.
#include "formats.gpu.h"
#include "test/host/checks.h"
#include "test/host/format_case.h"
#include "test/support/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CASE_COUNT = 16384, BLOCK_SIZE = 64 };

static struct text printed;

static void collect(void *unused, gpu_output output, const char *text, size_t length) {
    (void)unused;
    ck_assert_int_eq(output, GPU_STDOUT);
    text_append(&printed, text, length);
}

/// Ties, and numbers that round up to a power of ten, as well as any bits.
static uint64_t random_real(uint64_t *seed) {
    double value, power = pow(10, (int)random_below(seed, 24) - 6);
    switch (random_below(seed, 5)) {
    case 0: return random_next(seed);
    case 1: return random_below(seed, 2) << 63 | random_below(seed, 2) * 0x7ff << 52 | random_below(seed, 2);
    case 2: value = ldexp((double)random_below(seed, 4096), -(int)random_below(seed, 12)); break;
    case 3: value = power * (1 - 5 / pow(10, (double)random_below(seed, 17))); break;
    default: value = power * random_between(seed, -1, 1);
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// Of each length in UTF-8, or one that has no UTF-8 form.
static uint32_t random_character(uint64_t *seed) {
    static const uint32_t firsts[] = {0, 0x7e, 0x7fe, 0xd7fe, 0xdffe, 0xfffe, 0x10fffe, 0xfffffffc, 'a'};
    return firsts[random_below(seed, sizeof firsts / sizeof *firsts)] + (uint32_t)random_below(seed, 4);
}

static void make_case(uint64_t *seed, int index, struct format_case *call) {
    static const struct {
        const char *size, *letters;
        enum format_argument argument;
    } kinds[] = {{"", "aAeEfF", TAKES_DOUBLE}, {"", "gG", TAKES_DOUBLE},     {"l", "efg", TAKES_DOUBLE},
                 {"", "diouxXbBc", TAKES_INT}, {"hh", "dux", TAKES_INT},     {"h", "dob", TAKES_INT},
                 {"l", "diouxXb", TAKES_LONG}, {"", "pn%y", TAKES_LONG},     {"l", "c", TAKES_INT},
                 {"", "s", TAKES_STRING},      {"l", "s", TAKES_WIDE_STRING}};
    size_t kind = random_below(seed, sizeof kinds / sizeof *kinds);
    char letter = kinds[kind].letters[random_below(seed, strlen(kinds[kind].letters))];
    char *at = call->format + sprintf(call->format, "%d:%%", index);
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (random_below(seed, 3) == 0) *at++ = *flag;
    sprintf(at, "*.*%s%c;", kinds[kind].size, letter);
    call->width = random_below(seed, 2) ? 0 : (int)random_below(seed, 60) - 30;
    call->precision = (int)random_below(seed, random_below(seed, 32) ? 26 : 1200) - 3;
    call->argument = kinds[kind].argument;
    call->bits = call->argument == TAKES_DOUBLE ? random_real(seed)
                 : letter == 'c'                ? random_character(seed)
                                                : random_next(seed) >> random_below(seed, 64) >> 1;
    if (call->argument <= TAKES_LONG && letter != 'c' && random_below(seed, 2)) call->bits = -call->bits;
    for (size_t i = 0, length = random_below(seed, sizeof call->string); i < length; i++) {
        call->string[i] = (char)random_next(seed);
        call->wide_string[i] = random_character(seed);
    }
}

START_TEST(printf_and_snprintf_agree) {
    static struct format_case cases[CASE_COUNT];
    uint64_t seed = 1;
    for (int i = 0; i < CASE_COUNT; i++) make_case(&seed, i, &cases[i]);
    gpu_context *context = open_device(_i, &(gpu_context_desc){.print = collect});
    gpu_module *module;
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_module_load(context, formats_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, struct format_case, CASE_COUNT, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, cases, CASE_COUNT));
    REQUIRE_OK(format_cases_launch(module, gpu_launch_linear(CASE_COUNT, BLOCK_SIZE), buffer));
    REQUIRE_OK(gpu_context_synchronize(context));
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, cases, CASE_COUNT));
    int count = 0;
    for (size_t at = 0; at < printed.length; count++) {
        const struct format_case *call = &cases[strtoul(printed.data + at, NULL, 10) % CASE_COUNT];
        size_t length = (size_t)call->length;
        if (call->length <= 0 || length > printed.length - at || !same_bytes(printed.data + at, call->text, length))
            ck_abort_msg("%s with %d, %d and %#lx: snprintf gave [%.200s] (%d), and printf [%.200s]", call->format,
                         call->width, call->precision, call->bits, call->text, call->length, printed.data + at);
        at += length;
    }
    ck_assert_int_eq(count, CASE_COUNT);
    gpu_context_close(context);
}

START_TEST(both_follow_c_and_write_utf8) {
    static const char expected[] = "1.0e+02|1.00000E+06|\u00e9\u20ac\U0001f600|  \u00e9|\ufffd\n";
    char text[sizeof expected];
    gpu_context *context = open_device(_i, &(gpu_context_desc){.print = collect});
    gpu_module *module;
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_module_load(context, formats_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, char, sizeof text, &buffer));
    REQUIRE_OK(format_constant_launch(module, ONE_THREAD, buffer, sizeof text));
    REQUIRE_OK(gpu_context_synchronize(context));
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, text, sizeof text));
    ck_assert_str_eq(printed.data, expected);
    ck_assert_str_eq(text, expected);
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    add_device_test(tests, printf_and_snprintf_agree);
    add_device_test(tests, both_follow_c_and_write_utf8);
}
