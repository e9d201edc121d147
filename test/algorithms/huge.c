// Every algorithm past 2^32 elements. That takes 56 GiB of device memory, so it runs only with CGPU_TEST_HUGE set.
#include "huge.h"

#include "huge_kernels.gpu.h"
#include "test/support/devices.h"

#include <gpu/algorithms.h>
#include <stdlib.h>

static const gpu_launch_config grid = {.grid = {4096, 1, 1}, .block = {256, 1, 1}};

static void expect_form(gpu_module *module, gpu_buffer *words, uint64_t length, uint32_t form) {
    gpu_buffer *found;
    uint32_t mistake;
    REQUIRE_OK(GPU_BUFFER_ALLOC(gpu_buffer_context(words), uint32_t, 1, &found));
    REQUIRE_OK(gpu_buffer_zero(found));
    REQUIRE_OK(find_mistake_launch(module, grid, found, words, length, form));
    REQUIRE_OK(gpu_buffer_copy_to_host(found, &mistake, 1));
    ck_assert_msg(!mistake, "result %u is wrong", form);
}

static uint64_t first_of(const gpu_buffer *buffer) {
    uint64_t value = 0;
    REQUIRE_OK(gpu_buffer_copy_to_host(buffer, &value, 1));
    return value;
}

START_TEST(lengths_past_32_bits) {
    gpu_context *context = open_device(_i, NULL);
    gpu_module *module;
    gpu_buffer *input, *output, *flags, *count;
    REQUIRE_OK(gpu_module_load(context, huge_kernels_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, HUGE_LENGTH, &input));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, HUGE_LENGTH, &output));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint8_t, HUGE_LENGTH, &flags));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint64_t, 1, &count));
    REQUIRE_OK(make_huge_launch(module, grid, input, flags));
    for (int never_wait = 0; never_wait < 2; never_wait++) {
        gpu_algorithms *algorithms;
        REQUIRE_OK(gpu_algorithms_create(context, &(gpu_algorithms_desc){.never_wait = never_wait}, &algorithms));
        REQUIRE_OK(gpu_reduce(algorithms, output, input, GPU_SUM));
        ck_assert_uint_eq(first_of(output), huge_expected(HUGE_SCANNED, HUGE_LENGTH - 1));
        REQUIRE_OK(gpu_scan(algorithms, output, input, GPU_SUM, GPU_INCLUSIVE));
        expect_form(module, output, HUGE_LENGTH, HUGE_SCANNED);
        REQUIRE_OK(gpu_histogram_integers(algorithms, count, input, 0, UINT64_C(1) << 32));
        ck_assert_uint_eq(first_of(count), HUGE_LENGTH);
        REQUIRE_OK(gpu_histogram_integers(algorithms, count, flags, 1, 1));
        ck_assert_uint_eq(first_of(count), HUGE_LENGTH - HUGE_DROPPED);
        REQUIRE_OK(gpu_buffer_zero(count));
        REQUIRE_OK(gpu_compact(algorithms, output, count, input, flags));
        ck_assert_uint_eq(first_of(count), HUGE_LENGTH - HUGE_DROPPED);
        expect_form(module, output, HUGE_LENGTH - HUGE_DROPPED, HUGE_COMPACTED);
        REQUIRE_OK(gpu_sort(algorithms, output, input, GPU_ASCENDING));
        expect_form(module, output, HUGE_LENGTH, HUGE_SORTED);
        gpu_algorithms_destroy(algorithms);
    }
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    if (!getenv("CGPU_TEST_HUGE")) skip_all("set CGPU_TEST_HUGE, and CGPU_BACKEND to a device with 56 GiB");
    add_device_test(tests, lengths_past_32_bits);
}
