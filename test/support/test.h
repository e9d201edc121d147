// What every unit test program shares.
#pragma once

#include <check.h>

// Check has an old macro of the same name as the one in common/error.h.
#undef fail

/// Each test program defines this, and registers its tests with tcase_add_test.
void add_tests(TCase *tests);

/// Ends the program as skipped. Call it from add_tests.
_Noreturn void skip_all(const char *reason);
