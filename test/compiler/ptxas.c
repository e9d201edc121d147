// NVIDIA's assembler, on PTX with debug information and checks.
#include "test/support/process.h"

START_TEST(nvidia_s_assembler_takes_it) {
    const char *const levels[] = {"-O0", "-O2"};
    struct outcome outcome = RUN(CGPU_CC, levels[_i], "-g", "--checked", "--cuda-arch=sm_80", (KERNELS "/lowering.c"),
                                 (KERNELS "/second_file.c"), "-o", "k.ptx");
    ck_assert_msg(outcome.status == 0 && !*outcome.errors, "%.1500s", outcome.errors);
    const char *ptx = read_whole_file("k.ptx", NULL);
    assert_contains(ptx, "\t.loc\t");
    assert_contains(ptx, ".target sm_80\n");
    outcome = RUN(PTXAS, "-arch=sm_80", "-O1", "k.ptx", "-o", "k.cubin");
    ck_assert_msg(outcome.status == 0, "%s", outcome.errors);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_loop_test(tests, nvidia_s_assembler_takes_it, 0, 2);
}
