// Modules from GLSL: how they take their arguments, what is refused, and the cache of their pipelines.
#include <stdint.h>

#include "doubles.spv.h"
#include "hoard.spv.h"
#include "scale.spv.h"
#include "uniform.spv.h"

#include "test/vulkan/mix.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100 };
static const gpu_launch_config scale_config = {.grid = {(COUNT + 31) / 32, 1, 1}, .block = {16, 2, 1}};

START_TEST(buffers_go_in_binding_order_and_then_push_constants) {
    gpu_context *context = open_vulkan();
    gpu_module *module = load_image(context, SHADER(scale_spv));
    gpu_function *function;
    REQUIRE_OK(gpu_module_function(module, "main", &function));
    const gpu_function_properties *properties = gpu_function_get_properties(function);
    ck_assert(properties->block.x == 16 && properties->block.y == 2 && properties->block.z == 1);
    ck_assert_uint_eq(properties->static_shared_size, 32 * sizeof(float));

    float values[COUNT], offsets[2] = {0.5F, 0.25F};
    for (int i = 0; i < COUNT; i++) values[i] = (float)i;
    gpu_buffer *inputs, *results, *unused = make_words(context, 1), *counter = make_words(context, 1);
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, COUNT, &inputs));
    REQUIRE_OK(GPU_BUFFER_ALLOC(context, float, COUNT, &results));
    REQUIRE_OK(gpu_buffer_copy_from_host(inputs, values, COUNT));
    REQUIRE_OK(gpu_function_launch(function, scale_config,
                                   GPU_ARGS(inputs, unused, results, 3.0F, GPU_VALUE(offsets), counter)));
    REQUIRE_OK(gpu_buffer_copy_to_host(results, values, COUNT));
    for (int i = 0; i < COUNT; i++) ck_assert_float_eq(values[i], 3.0F * (float)(i ^ 1) + offsets[i % 2]);
    ck_assert_uint_eq(first_word(counter), COUNT);

    REQUIRE_ERROR(
        gpu_function_launch(function, scale_config, GPU_ARGS(inputs, unused, results, 3, GPU_VALUE(offsets), counter)),
        GPU_ERROR_INVALID_VALUE, "'factor'");
    REQUIRE_ERROR(gpu_function_launch(function, ONE_THREAD, GPU_ARGS(inputs)), GPU_ERROR_INVALID_VALUE, "16 x 2 x 1");
    gpu_context_close(context);
}

START_TEST(specialized_block_size_follows_the_launch) {
    gpu_context *context = open_vulkan();
    gpu_module *module = load_image(context, SHADER(mix_spv));
    gpu_buffer *words = make_words(context, COUNT);
    REQUIRE_OK(gpu_module_launch(module, "main", gpu_launch_linear(60, 20), GPU_ARGS(words, 1, 1)));
    REQUIRE_OK(gpu_module_launch(module, "main", gpu_launch_linear(33, 33), GPU_ARGS(words, 1, 1)));
    uint32_t *got = read_back(words);
    for (uint32_t i = 0; i < COUNT; i++) ck_assert_uint_eq(got[i], mix_on_host(0, 1, (i < 60) + (i < 33)));
    free(got);
    gpu_launch_config tall = {.grid = {1, 1, 1}, .block = {1, 2, 1}};
    REQUIRE_ERROR(gpu_module_launch(module, "main", tall, GPU_ARGS(words, 1, 1)), GPU_ERROR_INVALID_VALUE,
                  "y is fixed at 1");
    gpu_context_close(context);
}

START_TEST(launch_beyond_a_limit_is_a_named_error) {
    memcpy(forced.group_count, (uint32_t[]){4, 4, 4}, sizeof forced.group_count);
    gpu_context *context = open_vulkan();
    gpu_module *module = load_image(context, SHADER(mix_spv));
    gpu_buffer *words = make_words(context, COUNT), *view;
    REQUIRE_ERROR(gpu_module_launch(module, "main", gpu_launch_linear(5, 1), GPU_ARGS(words, 1, 1)),
                  GPU_ERROR_INVALID_VALUE, "limit of 4 x 4 x 4");
    REQUIRE_ERROR(launch_mix(module, NULL, 1, 1), GPU_ERROR_INVALID_VALUE, "null or empty");
    gpu_buffer *bytes;
    REQUIRE_OK(gpu_buffer_view_as(words, GPU_BYTES, &bytes));
    REQUIRE_OK(gpu_buffer_view(bytes, 1, 8, &view));
    REQUIRE_ERROR(launch_mix(module, view, 1, 1), GPU_ERROR_INVALID_VALUE, "must start at a multiple of");
    REQUIRE_OK(gpu_buffer_view(words, 64, 1, &view));
    REQUIRE_OK(launch_mix(module, view, 9, 1));
    ck_assert_uint_eq(first_word(view), 9);
    ck_assert_uint_eq(first_word(words), 0);
    gpu_context_close(context);
}

START_TEST(kernel_that_cannot_run_says_why) {
    forced.no_float64 = true;
    gpu_context *context = open_vulkan();
    gpu_function *function;
    REQUIRE_ERROR(gpu_module_function(load_image(context, SHADER(uniform_spv)), "main", &function),
                  GPU_ERROR_UNSUPPORTED, "uniform buffer 'Settings'");
    REQUIRE_ERROR(gpu_module_function(load_image(context, SHADER(doubles_spv)), "main", &function),
                  GPU_ERROR_UNSUPPORTED, "float64");
    REQUIRE_ERROR(gpu_module_function(load_image(context, SHADER(hoard_spv)), "main", &function), GPU_ERROR_UNSUPPORTED,
                  "1048576 bytes of static shared memory");
    gpu_context_close(context);
}

START_TEST(damaged_module_is_refused) {
    enum { VERSION = 1, FIRST_CAPABILITY = 6, GEOMETRY = 2 };
    gpu_context *context = open_vulkan();
    gpu_module *module;
    for (size_t size = 0; size < SHADER(mix_spv).size; size++)
        ck_assert_int_eq(gpu_module_load(context, (gpu_image){mix_spv, size}, NULL, &module), GPU_ERROR_INVALID_IMAGE);
    uint32_t changed[COUNT_OF(mix_spv)];
    memcpy(changed, mix_spv, sizeof changed);
    changed[FIRST_CAPABILITY] = GEOMETRY;
    REQUIRE_ERROR(gpu_module_load(context, SHADER(changed), NULL, &module), GPU_ERROR_NO_IMAGE, "capability 2");
    changed[VERSION] = 0x10900;
    REQUIRE_ERROR(gpu_module_load(context, SHADER(changed), NULL, &module), GPU_ERROR_NO_IMAGE, "SPIR-V 1.9");
    gpu_context_close(context);
}

/// Gives the number of pipelines that started from an entry on disk.
static long run_from_scratch(void) {
    gpu_context *context = open_vulkan();
    gpu_buffer *words = make_words(context, 1);
    observed.warm_caches = 0;
    REQUIRE_OK(launch_mix(load_image(context, SHADER(mix_spv)), words, 5, 3));
    ck_assert_uint_eq(first_word(words), mix_on_host(0, 5, 3));
    gpu_context_close(context);
    return observed.warm_caches;
}

static size_t damage_cache(void) {
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/cgpu/vulkan-*", test_folder());
    glob_t files = {0};
    size_t count = glob(pattern, 0, NULL, &files) == 0 ? files.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        FILE *file = fopen(files.gl_pathv[i], "r+b");
        ck_assert(file && fputc('!', file) != EOF && fclose(file) == 0);
    }
    globfree(&files);
    return count;
}

START_TEST(pipelines_are_cached_on_disk) {
    setenv("CGPU_VULKAN_CACHE", "0", true);
    ck_assert_int_eq(run_from_scratch(), 0);
    ck_assert_uint_eq(damage_cache(), 0);
    unsetenv("CGPU_VULKAN_CACHE");
    ck_assert_int_eq(run_from_scratch(), 0);
    ck_assert_int_eq(run_from_scratch(), 1);
    ck_assert_uint_gt(damage_cache(), 0);
    ck_assert_int_eq(run_from_scratch(), 0);
    setenv("XDG_CACHE_HOME", "/dev/null", true);
    ck_assert_int_eq(run_from_scratch(), 0);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, buffers_go_in_binding_order_and_then_push_constants);
    tcase_add_test(tests, specialized_block_size_follows_the_launch);
    tcase_add_test(tests, launch_beyond_a_limit_is_a_named_error);
    tcase_add_test(tests, kernel_that_cannot_run_says_why);
    tcase_add_test(tests, damaged_module_is_refused);
    tcase_add_test(tests, pipelines_are_cached_on_disk);
}
