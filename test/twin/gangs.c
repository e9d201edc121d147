// A kernel gives the same results as gangs and on fibers, in each image that this processor runs.
#include "test/twin/kernels/gangs.h"

#include "common/image.h"
#include "common/twin.h"
#include "gangs.gpu.h"
#include "host/cpu/cpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

#include <stdlib.h>

enum { BLOCKS = 2, SIZE = BLOCKS * MOST_THREADS * WORDS, FIVE = 5 };

/// They make gangs of each size, and last warps that are not full.
static const gpu_dim3 blocks[] = {{256, 1, 1}, {80, 1, 1}, {16, 3, 2}, {8, 5, 1}, {100, 1, 1}, {6, 3, 3}, {37, 1, 1}};

struct outcome {
    const uint32_t *words;
    gpu_failure failure;
};

static bool runs_as_gangs(const char *name) {
    gpu_function *function;
    REQUIRE_OK(gpu_module_function(rig.module, name, &function));
    return ((const struct cpu_function *)function)->gangs;
}

static struct outcome run(gpu_module *module, bool on_fibers, const char *name, gpu_dim3 block, gpu_buffer *input) {
    rig.module = module;
    setenv("CGPU_CPU_FORM", on_fibers ? "fibers" : "gangs", true);
    ck_assert_msg(runs_as_gangs(name) != on_fibers, "%s runs in the wrong form", name);
    unsetenv("CGPU_CPU_FORM");
    gpu_launch_config config = {.grid = {BLOCKS, 1, 1}, .block = block};
    gpu_buffer *output = zeroed(sizeof(uint32_t[SIZE]));
    struct outcome outcome = {0};
    if (strncmp(name, "fails", strlen("fails")) == 0)
        outcome.failure = FAIL(name, config, output, input, FIVE);
    else
        RUN(name, config, output, input, FIVE);
    outcome.words = download(output);
    return outcome;
}

static void compare_forms(gpu_module *gangs, gpu_module *fibers, const char *name) {
    uint64_t seed = 15;
    uint32_t *words = scratch(sizeof(uint32_t[SIZE]));
    for (size_t i = 0; i < SIZE; i++) words[i] = (uint32_t)random_next(&seed);
    gpu_buffer *input = upload(words, sizeof(uint32_t[SIZE]));
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        struct outcome got = run(gangs, false, name, blocks[i], input);
        struct outcome wanted = run(fibers, true, name, blocks[i], input);
        for (size_t at = 0; at < SIZE; at++)
            EXPECT_EQUAL(got.words[at], wanted.words[at], "word %zu of %s, with block %zu", at, name, i);
        ck_assert_uint_eq(got.failure.thread_count, wanted.failure.thread_count);
        if (wanted.failure.thread_count != 1) continue;
        ck_assert_mem_eq(&got.failure.thread, &wanted.failure.thread, sizeof got.failure.thread);
        ck_assert_uint_eq(got.failure.line, wanted.failure.line);
    }
}

static void compare_in_each_image(int index, const char *name) {
    rig_start(index, gangs_image());
    gpu_image images[BUNDLE_MAX_IMAGES];
    size_t count, compared = 0;
    REQUIRE_OK(bundle_read(gangs_image(), images, &count));
    for (size_t i = 0; i < count; i++) {
        gpu_module *gangs, *fibers;
        if (gpu_module_load(rig.context, images[i], NULL, &gangs) == GPU_ERROR_NO_IMAGE) continue;
        REQUIRE_OK(gpu_module_load(rig.context, images[i], NULL, &fibers));
        compare_forms(gangs, fibers, name);
        compared++;
    }
    ck_assert(compared > 0);
}

#define DEFINE_TEST(name) \
    START_TEST(name##_agree) { compare_in_each_image(_i, #name); }
COMPARED_KERNELS(DEFINE_TEST)

START_TEST(the_same_threads_fail) { compare_in_each_image(_i, "fails"); }

START_TEST(a_failure_names_its_lane) { compare_in_each_image(_i, "fails_once"); }

static uint32_t descend(uint32_t depth) { return depth ? descend(depth - 1) * descend(depth / 2) + 1 : 1; }

START_TEST(a_recursion_keeps_to_fibers) {
    rig_start(_i, gangs_image());
    ck_assert(!runs_as_gangs("recurses"));
    gpu_buffer *output = zeroed(sizeof(uint32_t[SIZE]));
    RUN("recurses", shape(1, 40), output, output, FIVE);
    ck_assert_uint_eq(((const uint32_t *)download(output))[39], descend(FIVE));
}

START_TEST(a_bad_choice_of_form_is_named) {
    rig_start(_i, gangs_image());
    gpu_function *function;
    setenv("CGPU_CPU_FORM", "yes", true);
    ck_assert_int_eq(gpu_module_function(rig.module, "locals", &function), GPU_ERROR_INVALID_VALUE);
    EXPECT_TEXT(gpu_error_message(), "CGPU_CPU_FORM is 'yes'");
    unsetenv("CGPU_CPU_FORM");
}

void add_tests(TCase *tests) {
    setenv("CGPU_BACKEND", "cpu", true);
    unsetenv("CGPU_CPU_FORM");
    tcase_add_checked_fixture(tests, NULL, rig_stop);
#define ADD_TEST(name) add_warp_test(tests, name##_agree);
    COMPARED_KERNELS(ADD_TEST)
    add_warp_test(tests, the_same_threads_fail);
    add_warp_test(tests, a_failure_names_its_lane);
    add_device_test(tests, a_recursion_keeps_to_fibers);
    add_device_test(tests, a_bad_choice_of_form_is_named);
}
