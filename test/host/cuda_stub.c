// The library that the CUDA toolkit offers for linking, found in a driver's place.
#include "test/support/process.h"

#include <stdlib.h>
#include <unistd.h>

START_TEST(the_toolkits_stub_is_named) {
    ck_assert(symlink(CUDA_STUB, "libcuda.so.1") == 0);
    setenv("LD_LIBRARY_PATH", ".", 1);
    setenv("CGPU_DISABLE", "hip,vulkan", 1);
    struct outcome outcome = RUN((BUILD_FOLDER "/bin/cgpu"), "info");
    assert_contains(outcome.output, "cuda: skipped: cuInit failed with error 34: the library is the toolkit's stub");
    ck_assert_int_eq(outcome.status, 0);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch_folder, leave_scratch_folder);
    tcase_add_test(tests, the_toolkits_stub_is_named);
}
