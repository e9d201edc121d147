// Runs the probes. Without an AMD device this shows that they, and what is expected of them, are right.
#include "kernels/probes.h"
#include "probes.gpu.h"
#include "test/device/rig.h"

#include <string.h>

static void expect_record(const struct tagged *got, struct tagged wanted) {
    ck_assert_int_eq(got->tag, wanted.tag);
    ck_assert(got->wide == wanted.wide);
    ck_assert_uint_eq(got->after, wanted.after);
}

START_TEST(wide_integers_lie_where_the_host_has_them) {
    rig_start(_i, probes_image());
    unsigned __int128 wide = (unsigned __int128)0x0123456789abcdef << 60;
    struct tagged record = {'r', wide + 1, 77};
    gpu_buffer *out = zeroed(sizeof(struct mixed_arguments));
    REQUIRE_OK(mixed_launch(rig.module, shape(1, 1), 'x', GPU_VALUE(wide), 2, record, true, out, 1.5f));
    REQUIRE_OK(gpu_context_synchronize(rig.context));

    const struct mixed_arguments *echo = download(out);
    ck_assert(echo->letter == 'x' && echo->wide == wide && echo->small == 2 && echo->flag && echo->real == 1.5f);
    expect_record(&echo->record, (struct tagged){'s', 3 * (wide + 1), 82});
    gpu_buffer *global;
    REQUIRE_OK(gpu_module_global(rig.module, "table", &global));
    const struct tagged *table = download(global);
    expect_record(&table[0], (struct tagged){'a', 1, 2});
    expect_record(&table[1], (struct tagged){'b', (unsigned __int128)3 << 100, 4});
    expect_record(&table[2], (struct tagged){'r', wide + 1, 81});
}
END_TEST

START_TEST(large_frames_fit_the_stack_or_are_reported) {
    enum { THREADS = 128, DEPTH = 3 };
    rig_start(_i, probes_image());
    REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_STACK_SIZE, (DEPTH + 2) * FRAME_WORDS * sizeof(uint32_t)));
    gpu_buffer *out = zeroed(THREADS * sizeof(uint32_t));
    gpu_failure failure = FAIL("recurse", shape(1, THREADS), 1000u, out);
    ck_assert_int_eq(failure.kind, GPU_FAILURE_STACK_OVERFLOW);
    ck_assert_str_eq(failure.kernel, "recurse");
    RUN("recurse", shape(1, THREADS), (uint32_t)DEPTH - 1, out);
    const uint32_t *sums = download(out);
    for (int i = 0; i < THREADS; i++) EXPECT_EQUAL(sums[i], DEPTH * (DEPTH - 1) / 2, "thread %d", i);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_device_test(tests, wide_integers_lie_where_the_host_has_them);
    add_device_test(tests, large_frames_fit_the_stack_or_are_reported);
}
