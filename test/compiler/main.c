#include "test/compiler/compiler.h"

char *quiet_output(struct outcome outcome) {
    ck_assert_msg(outcome.status == 0 && !*outcome.errors, "status %d: %.1500s", outcome.status, outcome.errors);
    return outcome.output;
}

void assert_refused(struct outcome outcome, const char *message) {
    assert_contains(outcome.errors, message);
    ck_assert_int_eq(outcome.status, 1);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    add_command_line_tests(tests);
    add_inspection_tests(tests);
    add_object_tests(tests);
    add_language_tests(tests);
    add_growth_tests(tests);
    add_refusal_tests(tests);
    add_hosted_tests(tests);
    add_source_tests(tests);
    add_ptx_tests(tests);
    add_code_size_tests(tests);
    add_matrix_tests(tests);
    add_header_tests(tests);
}
