// `cgpu run` says where a kernel crashed the twin.
#include "test/support/process.h"

#include <stdbool.h>

static const char source[] = "#include <gpu.h>\n"
                             "#include <stdio.h>\n"
                             "#include <string.h>\n"
                             "int cells[512], *targets[512], *wild = (int *)0x12345678000; size_t size = 1000;\n"
                             "GPU_KERNEL void aim(void) {\n"
                             "    size_t i = gpu_global_id(GPU_X) + 256 * gpu_thread_idx(GPU_Y);\n"
                             "    targets[i] = i == 256 + 2 * 64 + 37 ? wild : cells + i;\n"
                             "    if (i == 0) puts(\"aimed\");\n"
                             "}\n"
                             "GPU_KERNEL void fire(void) {\n"
                             "    int *target = targets[gpu_global_id(GPU_X) + 256 * gpu_thread_idx(GPU_Y)];\n"
                             "    BEFORE;\n"
                             "    STATEMENT;\n"
                             "}\n";

static const struct {
    const char *level, *before, *statement;
} crashes[] = {
    {"-O2", "-DBEFORE=", "-DSTATEMENT=*target = 1"},
    {"-O0", "-DBEFORE=", "-DSTATEMENT=*target = 1"},
    {"-O2", "-DBEFORE=gpu_sync_threads()", "-DSTATEMENT=*target = 1"},
    {"-O0", "-DBEFORE=", "-DSTATEMENT=memset(target, 0, size / 250)"},
    {"-O1", "-DBEFORE=", "-DSTATEMENT=if (target == wild) ((void (*)(void))target)(), size++"},
};

static struct outcome run_crash(int index, bool has_lines) {
    write_text_file("k.c", source);
    return RUN(CGPU, "run", "--backend=cpu", "--kernel=aim", "--kernel=fire", "--grid=4", "--block=64,2",
               crashes[index].level, has_lines ? "-g" : "-Wall", crashes[index].before, crashes[index].statement,
               "k.c");
}

#define REPORT ": crashed: Segmentation fault at 0x12345678000 [kernel fire, block (2, 0, 0), thread (37, 1, 0)]\n"

START_TEST(a_crash_names_the_kernel_the_thread_and_the_line) {
    struct outcome outcome = run_crash(_i, true);
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.errors, "k.c:13" REPORT);
    ck_assert_str_eq(outcome.output, "aimed\n");
}

START_TEST(without_lines_it_names_the_rest) {
    struct outcome outcome = run_crash(0, false);
    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.errors, "cgpu" REPORT "cgpu: build with -g for the line");
}

START_TEST(recursion_through_a_pointer_to_a_function_that_can_fail_is_no_crash) {
    write_text_file("k.c", "#include <assert.h>\n"
                           "int (*volatile step)(int);\n"
                           "int down(int n) { assert(n >= 0); return n ? step(n - 1) + 1 : 0; }\n"
                           "int main(void) { step = down; return step(1000000); }\n");
    assert_contains(RUN(CGPU, "run", "--backend=cpu", "k.c").errors, "k.c:3: stack overflow");
}

void add_tests(TCase *tests) {
    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, a_crash_names_the_kernel_the_thread_and_the_line, 0, sizeof crashes / sizeof *crashes);
    tcase_add_test(tests, without_lines_it_names_the_rest);
    tcase_add_test(tests, recursion_through_a_pointer_to_a_function_that_can_fail_is_no_crash);
}
