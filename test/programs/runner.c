// run-programs itself: it must notice each kind of failure, name the program, and go on to the others.
#include "test/support/process.h"

#include <stdlib.h>
#include <unistd.h>

/// Runs the sections on two builds, p.a.gpu and p.b.gpu.
static struct outcome run_sections(const char *sections, const char *seconds) {
    write_text_file("p.expected", sections);
    ck_assert(symlink(BUNDLE, "p.a.gpu") == 0 && symlink(BUNDLE, "p.b.gpu") == 0);
    unsetenv("CGPU_BACKEND");
    return RUN(RUN_PROGRAMS, "--backend", "cpu", "--jobs", "1", "--seconds", seconds, "--stack-size", "64K", ".");
}

static const struct {
    const char *sections;
    int status;
    const char *line, *counts;
} runs[] = {
    {"== main\none\ntwo\n", 0, "cpu: ", "2 passed, 0 failed, 0 skipped"},
    {"== count\n1\n== count\n2\n", 0, "", "4 passed, 0 failed"},
    {"== last_thread grid=3 block=5\n14\n== sum args=feff,00010000\n254\n", 0, "", "4 passed, 0 failed"},
    {"== width warp=8\n8\n== width warp=64\n64\n", 0, "", "4 passed, 0 failed, 0 skipped"},
    {"== leave args=00000000\n", 0, "", "2 passed"},
    {"== leak\n", 0, "", "2 passed"},
    {"== width warp=4\n4\n== count\n1\n", 0, "skipped: ./p.a.gpu: width", "2 passed, 0 failed, 2 skipped"},
    {"== width warp=4\n4\n", 1, "nothing ran", "0 passed, 0 failed, 2 skipped"},
    {"== main\none\ntoo\n", 1, "p.b.gpu: main at warp width 32: line 2: expected \"too\\n\", and got \"two\\n\"",
     "2 failed"},
    {"== main\none\n", 1, "line 2: expected nothing more, and got \"two\\n\"", "2 failed"},
    {"== main\none\ntwo\nthree\n", 1, "line 3: expected \"three\\n\", and got nothing more", "2 failed"},
    {"== main\none\ntwo", 1, "line 2: expected \"two\", and got \"two\\n\"", "2 failed"},
    {"== width warp=16\n32\n", 1, "width at warp width 16: line 1", "2 failed"},
    {"== leave args=03000000\n== count\n1\n", 1, "GPU_ERROR_EXIT", "2 passed, 2 failed"},
    {"== fail\n== count\n1\n", 1, "GPU_ERROR_ASSERT", "2 passed, 2 failed"},
    {"== absent\n", 1, "GPU_ERROR_NOT_FOUND", "2 failed"},
    {"== sum args=00\n", 1, "GPU_ERROR_INVALID_VALUE", "2 failed"},
    {"== wild_store\n== count\n1\n", 1, "FAILED: ./p.a.gpu: wild_store", "2 passed, 2 failed"},
};

START_TEST(judges_programs) {
    struct outcome outcome = run_sections(runs[_i].sections, "100");
    assert_contains(outcome.output, runs[_i].line);
    assert_contains(outcome.output, runs[_i].counts);
    ck_assert_int_eq(outcome.status, runs[_i].status);
}

START_TEST(ends_a_program_that_hangs) {
    struct outcome outcome = run_sections("== spin\n== count\n1\n", "2");
    assert_contains(outcome.output, "p.a.gpu: spin at warp width 32: no end after 2 s");
    assert_contains(outcome.output, "2 passed, 2 failed");
    ck_assert_int_eq(outcome.status, 1);
}

static const struct {
    const char *sections, *message;
} malformed[] = {
    {"", "p.expected:1: the file must start"},       {"one\n== main\n", "p.expected:1: the file must start"},
    {"== \n", "p.expected:1: the heading names no"}, {"== main\n\n== main grid=0\n", "p.expected:3: 'grid'"},
    {"== main size=1\n", "'size' is not"},           {"== sum args=123\n", "'args' is not"},
};

START_TEST(refuses_malformed_sections) {
    struct outcome outcome = run_sections(malformed[_i].sections, "100");
    assert_contains(outcome.errors, malformed[_i].message);
    ck_assert_int_eq(outcome.status, 2);
}

START_TEST(refuses_incomplete_folders) {
    unsetenv("CGPU_BACKEND");
    assert_contains(RUN(RUN_PROGRAMS, ".").errors, "has no programs");
    write_text_file("p.expected", "== main\n");
    assert_contains(RUN(RUN_PROGRAMS, ".").errors, "p.expected has no bundle");
    write_text_file("p.O2.gpu", "damaged");
    assert_contains(RUN(RUN_PROGRAMS, "--backend", "cpu", ".").output, "p.O2.gpu: GPU_ERROR_INVALID_IMAGE");
    write_text_file("q.O2.gpu", "");
    assert_contains(RUN(RUN_PROGRAMS, ".").errors, "q.expected: No such file");
}

START_TEST(skips_without_a_device) {
    ck_assert_int_eq(run_sections("== count\n1\n", "100").status, 0);
    setenv("CGPU_DISABLE", "cuda", 1);
    unsetenv("CGPU_REQUIRE");
    ck_assert_int_eq(RUN(RUN_PROGRAMS, "--backend", "cuda", ".").status, 77);
    setenv("CGPU_REQUIRE", "cuda", 1);
    ck_assert_int_eq(RUN(RUN_PROGRAMS, "--backend", "cuda", ".").status, 1);
    setenv("CGPU_BACKEND", "vulkan", 1);
    ck_assert_int_eq(RUN(RUN_PROGRAMS, "--backend", "cpu", ".").status, 77);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, judges_programs, 0, sizeof runs / sizeof *runs);
    tcase_add_test(tests, ends_a_program_that_hangs);
    tcase_add_loop_test(tests, refuses_malformed_sections, 0, sizeof malformed / sizeof *malformed);
    tcase_add_test(tests, refuses_incomplete_folders);
    tcase_add_test(tests, skips_without_a_device);
}
