// What every unit test program shares.
#pragma once

#include <check.h>

// Check has an old macro of the same name as the one in common/error.h.
#undef fail

/// Each test program defines this, and registers its tests with tcase_add_test.
void add_tests(TCase *tests);

/// Ends the program as skipped. Call it from add_tests.
_Noreturn void skip_all(const char *reason);
/// Counts the running test as skipped, and not as passed. The test then returns.
__attribute__((format(printf, 1, 2))) void report_skip(const char *format, ...);
/// Counts a test as skipped, in place of adding it.
void add_skipped_test(const TTest *test, const char *reason);
/// A test that the user left out is no skip, unless no other remains.
void note_deselected_test(void);
