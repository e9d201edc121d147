// The math library's reciprocals and roots, which a layer builds from estimates, have the bits of C's own operations.
#include "moderate.gpu.h"
#include "test/device/rig.h"

START_TEST(every_significand_is_rounded_correctly) {
    enum { THREADS = 128, BLOCKS = 512, EACH = (1 << 24) / (THREADS * BLOCKS), OPERATIONS = 3 };
    rig_start(_i, moderate_image());
    gpu_buffer *buffer = zeroed(OPERATIONS * sizeof(uint32_t));
    RUN("count_misses", shape(BLOCKS, THREADS), buffer, (uint32_t)EACH);
    const uint32_t *misses = download(buffer);
    for (int i = 0; i < OPERATIONS; i++) EXPECT_EQUAL(misses[i], 0, "operation %d", i);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, every_significand_is_rounded_correctly);
}
