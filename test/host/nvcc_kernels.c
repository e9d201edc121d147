// The kernels and parameters that are found in PTX from nvcc, with the mock for a driver.
#include "test/support/process.h"

#include <stdlib.h>

START_TEST(the_kernels_of_nvccs_ptx_are_found) {
    setenv("LD_LIBRARY_PATH", BUILD_FOLDER "/test/mocks/driver", 1);
    struct outcome no_main = RUN((BUILD_FOLDER "/bin/cgpu"), "run", "--backend=cuda", FOREIGN_PTX);
    assert_contains(no_main.errors, "it has _Z4bareIiEvv, scale");
    ck_assert_int_eq(no_main.status, 1);
    struct outcome no_arguments =
        RUN((BUILD_FOLDER "/bin/cgpu"), "run", "--backend=cuda", "--kernel=scale", FOREIGN_PTX);
    assert_contains(no_arguments.errors, "it takes 3 arguments");
    ck_assert_int_eq(no_arguments.status, 1);
}

void add_tests(TCase *tests) { tcase_add_test(tests, the_kernels_of_nvccs_ptx_are_found); }
