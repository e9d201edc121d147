// Operations that the SPIR-V stages build themselves, against the twin, for which LLVM builds them.
#include "test/spirv/kernels/operations.h"

#include "operations.gpu.h"
#include "test/device/rig.h"
#include "test/support/random.h"

enum { BLOCKS = 16, TRIALS = BLOCKS * THREADS };

/// Often a run of ones or a power of two, at which carries, classes and roundings change.
static uint64_t random_bits(uint64_t *seed) {
    uint64_t run = UINT64_MAX >> random_below(seed, 64) << random_below(seed, 64);
    const uint64_t choices[] = {0, run, ~run, run + 1, random_next(seed), random_next(seed), random_next(seed)};
    return choices[random_below(seed, COUNT_OF(choices))];
}

static struct trial *run_on(gpu_context *context, const char *kernel, gpu_launch_config config) {
    uint64_t seed = 5;
    struct trial *trials = scratch(TRIALS * sizeof *trials);
    for (size_t i = 0; i < TRIALS; i++) {
        for (size_t half = 0; half < 2; half++) {
            trials[i].a[half] = random_bits(&seed);
            trials[i].b[half] = random_bits(&seed);
        }
    }
    gpu_module *module;
    gpu_buffer *buffer;
    REQUIRE_OK(gpu_module_load(context, operations_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, struct trial, TRIALS, &buffer));
    REQUIRE_OK(gpu_buffer_copy_from_host(buffer, trials, TRIALS));
    REQUIRE_OK(gpu_module_launch(module, kernel, config, GPU_ARGS(buffer)));
    REQUIRE_OK(gpu_context_synchronize(context));
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, trials, TRIALS));
    gpu_buffer_free(buffer);
    gpu_module_unload(module);
    return trials;
}

static void compare_with_twin(const char *kernel, uint32_t blocks, uint32_t threads) {
    gpu_context *twin;
    REQUIRE_OK(gpu_context_open(&(gpu_context_desc){.backend = GPU_BACKEND_CPU}, &twin));
    const struct trial *wanted = run_on(twin, kernel, shape(blocks, threads));
    const struct trial *got = run_on(rig.context, kernel, shape(blocks, threads));
    gpu_context_close(twin);
    for (size_t i = 0; i < (size_t)blocks * threads; i++) {
        EXPECT_EQUAL(got[i].count && got[i].count == wanted[i].count, true, "trial %zu of %s", i, kernel);
        for (size_t j = 0; j < wanted[i].count; j++)
            EXPECT_EQUAL(got[i].results[j], wanted[i].results[j], "result %zu of %s for %#" PRIx64 " and %#" PRIx64, j,
                         kernel, got[i].a[0], got[i].b[0]);
    }
}

START_TEST(results_match_the_twins) {
    static const char *const kernels[] = {"integers",       "reals", "composites",
                                          "parts_of_words", "calls", "null_pointers"};
    rig_start(_i, operations_image());
    for (size_t i = 0; i < COUNT_OF(kernels); i++) compare_with_twin(kernels[i], BLOCKS, THREADS);
    // The driver then knows more of what is the same in every thread.
    compare_with_twin("null_pointers", 1, 1);
}

START_TEST(a_call_through_null_is_reported) {
    rig_start(_i, operations_image());
    gpu_buffer *marks = zeroed(2 * sizeof(uint32_t));
    gpu_failure failure = FAIL("call_back", shape(1, 2), marks);
    ck_assert_int_eq(failure.kind, GPU_FAILURE_NULL_POINTER);
    ck_assert_uint_eq(failure.thread.x, 1);
    ck_assert_mem_eq(download(marks), ((uint32_t[]){1, 0}), 2 * sizeof(uint32_t));
}

/// The sizes around the one from which the stack lies in the private buffer.
START_TEST(a_large_stack_works) {
    rig_start(_i, operations_image());
    for (size_t size = 11 << 10; size <= 13 << 10; size += 2 << 10) {
        gpu_buffer *buffer = upload(&(uint32_t){9}, sizeof(uint32_t));
        REQUIRE_OK(gpu_context_set_limit(rig.context, GPU_LIMIT_STACK_SIZE, size));
        RUN("recurse", shape(1, 1), buffer);
        ck_assert_uint_eq(*(uint32_t *)download(buffer), 1 + 9 * 8 / 2);
    }
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, rig_stop);
    add_backend_test(tests, results_match_the_twins, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_large_stack_works, GPU_BACKEND_VULKAN);
    add_backend_test(tests, a_call_through_null_is_reported, GPU_BACKEND_VULKAN);
}
