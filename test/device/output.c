// printf: its text is the host's, whole, in order, and never lost without a count.
#include "test/device/kernels/output.h"

#include "output.gpu.h"
#include "test/device/rig.h"

#include <stdio.h>
#include <stdlib.h>

START_TEST(conversions_match_the_hosts) {
    rig_start(_i, output_image());
    enum { TEXT_SIZE = 4096, WANTED_SIZE = 4 * TEXT_SIZE };
    static const char format[] = "made at run time: %3d %.20s %e\n";
    char *text = scratch(TEXT_SIZE + 1), *wanted = scratch(WANTED_SIZE);
    for (size_t i = 0; i < TEXT_SIZE; i++) text[i] = (char)('A' + i % 53);
    int n = 7, length = 0;
    double x = -1234.56789;
#define APPEND(...) length += snprintf(wanted + length, WANTED_SIZE - length, __VA_ARGS__)
    PRINT_ALL(APPEND, n, x, text, format);
    RUN("print_conversions", shape(1, 1), n, x, upload(text, TEXT_SIZE + 1), upload(format, sizeof format));
    const char *got = take_output(GPU_STDOUT);
    for (int i = 0; i <= length; i++) EXPECT_EQUAL(got[i], wanted[i], "\"%.40s\", for \"%.40s\"", got + i, wanted + i);
}

START_TEST(puts_putchar_and_stderr) {
    rig_start(_i, output_image());
    RUN("print_plainly", shape(1, 1), (char)'a');
    ck_assert_str_eq(take_output(GPU_STDOUT), "ab\nc");
    ck_assert_str_eq(take_output(GPU_STDERR), "zb!\n");
}

START_TEST(lines_with_strings_do_not_interleave) {
    rig_start(_i, output_image());
    enum { COUNT = 1024 };
    static const char *const words[] = {"", "one", "a rather longer one", "three"};
    rig_run("print_strings", shape(4, COUNT / 4), NULL, 0);
    int seen[COUNT] = {0};
    for (char *line = strtok(take_output(GPU_STDOUT), "\n"); line; line = strtok(NULL, "\n")) {
        char wanted[100];
        unsigned long id = strtoul(line, NULL, 10) % COUNT;
        snprintf(wanted, sizeof wanted, "%lu %s|%s|%s", id, words[id % 4], words[id / 4 % 4], words[id / 16 % 4]);
        ck_assert_str_eq(line, wanted);
        seen[id]++;
    }
    for (int id = 0; id < COUNT; id++) EXPECT_EQUAL(seen[id], 1, "%d", id);
}

/// Requires whole lines, each thread's in order and none twice. Returns how many there are.
static uint32_t count_numbered_lines(uint32_t thread_count, uint32_t rounds) {
    uint32_t *next_round = scratch(thread_count * sizeof *next_round), count = 0;
    for (char *at = take_output(GPU_STDOUT); *at; at++, count++) {
        const char *line = at;
        unsigned long id = strtoul(at, &at, 10), round = strtoul(at, &at, 10), check = strtoul(at, &at, 10);
        if (*at != '\n' || id >= thread_count || round >= rounds || check != (id ^ round) || round < next_round[id])
            ck_abort_msg("a line is damaged, repeated or out of order: %.40s", line);
        next_round[id] = (uint32_t)round + 1;
    }
    return count;
}

START_TEST(overflow_is_counted_and_the_buffer_can_grow) {
    rig_start(_i, output_image());
    enum { THREADS = 500, ROUNDS = 8, ISSUED = THREADS * ROUNDS, RECORD_SIZE = 32 };
    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_PRINT_BUFFER_SIZE, ISSUED * RECORD_SIZE / 10 + 8));
    gpu_buffer *dropped = zeroed(4);
    RUN("print_numbered", shape(5, THREADS / 5), 0, ROUNDS, dropped);
    uint32_t printed = count_numbered_lines(THREADS, ROUNDS);
    gpu_context_usage usage;
    REQUIRE_OK(gpu_context_get_usage(rig.context, &usage));
    ck_assert(printed > 0 && printed <= ISSUED / 10);
    ck_assert_uint_eq(usage.prints_dropped, ISSUED - printed);
    ck_assert_uint_eq(*(uint32_t *)download(dropped), ISSUED - printed);
    char count[16];
    snprintf(count, sizeof count, "%u", ISSUED - printed);
    EXPECT_TEXT(take_output(GPU_STDERR), count);

    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_PRINT_BUFFER_SIZE, ISSUED * RECORD_SIZE));
    RUN("print_numbered", shape(5, THREADS / 5), 0, ROUNDS, dropped);
    ck_assert_uint_eq(count_numbered_lines(THREADS, ROUNDS), ISSUED);
    ck_assert_str_eq(take_output(GPU_STDERR), "");
}

START_TEST(two_streams_print_while_one_is_drained) {
    rig_start(_i, output_image());
    enum { LAUNCHES = 100, THREADS = 70, ROUNDS = 5 };
    gpu_launch_config configs[] = {shape(2, THREADS / 2), shape(2, THREADS / 2)};
    for (int i = 0; i < 2; i++) REQUIRE_OK(gpu_stream_create(rig.context, &configs[i].stream));
    gpu_buffer *dropped = zeroed(4);
    for (int i = 0; i < LAUNCHES; i++) {
        REQUIRE_OK(
            gpu_module_launch(rig.module, "print_numbered", configs[i % 2], GPU_ARGS(i * THREADS, ROUNDS, dropped)));
        if (i % 2) REQUIRE_OK(gpu_stream_synchronize(configs[0].stream));
    }
    REQUIRE_OK(gpu_context_synchronize(rig.context));
    ck_assert_uint_eq(count_numbered_lines(LAUNCHES * THREADS, ROUNDS), LAUNCHES * THREADS * ROUNDS);
}

START_TEST(divergent_lanes_allocate_and_print_at_once) {
    rig_start(_i, output_image());
    enum { THREADS = 8 * 100, ROUNDS = 6 };
    RUN("print_and_allocate", shape(8, 100), ROUNDS);
    ck_assert_uint_eq(count_numbered_lines(THREADS, ROUNDS), THREADS * ROUNDS);
    gpu_context_usage usage;
    REQUIRE_OK(gpu_context_get_usage(rig.context, &usage));
    ck_assert_uint_eq(usage.heap_used, 0);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, conversions_match_the_hosts);
    add_device_test(tests, puts_putchar_and_stderr);
    add_device_test(tests, lines_with_strings_do_not_interleave);
    add_device_test(tests, overflow_is_counted_and_the_buffer_can_grow);
    add_device_test(tests, two_streams_print_while_one_is_drained);
    add_device_test(tests, divergent_lanes_allocate_and_print_at_once);
}
