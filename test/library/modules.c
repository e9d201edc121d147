// What the allocators need from cgpu-cc: a module pays only for those that it makes, and a bad free names its line.
#include "common/image.h"
#include "custom.gpu.h"
#include "fixed.gpu.h"
#include "freeing.gpu.h"
#include "heap.gpu.h"
#include "test/support/devices.h"

static uint32_t services_of(gpu_image bundle) {
    gpu_image images[BUNDLE_MAX_IMAGES], code;
    size_t count;
    uint32_t services = 0;
    REQUIRE_OK(bundle_read(bundle, images, &count));
    for (size_t i = 0; i < count; i++) {
        struct manifest manifest;
        REQUIRE_OK(image_open(images[i], &manifest, &code));
        services |= manifest.kernels[0].services;
        manifest_free(&manifest);
    }
    return services & (SERVICE_HEAP | SERVICE_STACK);
}

START_TEST(a_module_has_only_its_own_allocators) {
    ck_assert_uint_eq(services_of(fixed_image()), 0);
    ck_assert_uint_eq(services_of(heap_image()), SERVICE_HEAP);
    ck_assert_uint_eq(services_of(custom_image()), SERVICE_STACK);
}
END_TEST

START_TEST(a_custom_allocator_serves_a_list) {
    gpu_context *context = open_device(_i, NULL);
    gpu_module *module;
    gpu_buffer *output;
    uint32_t sum;
    REQUIRE_OK(gpu_module_load(context, custom_image(), NULL, &module));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, uint32_t, 1, &output));
    REQUIRE_OK(sum_custom_launch(module, gpu_launch_linear(1, 1), 20, output));
    REQUIRE_OK(gpu_buffer_copy_to_host(output, &sum, 1));
    ck_assert_uint_eq(sum, 20 * 21 / 2);
    gpu_context_close(context);
}
END_TEST

static void ignore_text(void *unused, gpu_output output, const char *text, size_t length) {
    (void)unused, (void)output, (void)text, (void)length;
}

START_TEST(a_bad_free_names_its_line) {
    gpu_context *context = open_device(_i, &(gpu_context_desc){.print = ignore_text});
    gpu_module *module;
    REQUIRE_OK(gpu_module_load(context, freeing_image(), NULL, &module));
    for (uint32_t line = 100; line <= 104; line++) {
        REQUIRE_OK(misuse_launch(module, gpu_launch_linear(1, 1), line));
        ck_assert_int_eq(gpu_context_synchronize(context), GPU_ERROR_ASSERT);
        ck_assert_int_eq(gpu_context_failure(context).kind, GPU_FAILURE_INVALID_FREE);
        ck_assert_uint_eq(gpu_context_failure(context).line, line);
    }
    REQUIRE_OK(misuse_launch(module, gpu_launch_linear(1, 1), 0));
    REQUIRE_OK(gpu_context_synchronize(context));
    gpu_context_close(context);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_module_has_only_its_own_allocators);
    add_device_test(tests, a_custom_allocator_serves_a_list);
    add_device_test(tests, a_bad_free_names_its_line);
}
