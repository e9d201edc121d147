// What a context keeps of the modules that it has unloaded.
#include "test/vulkan/mix.h"

#include "host/vulkan/pipelines/program.h"
#include "vulkan_kernels.gpu.h"

#include <stdlib.h>

/// Loads mix.comp with `factor` in the place of its 31, checks one step of it, and unloads it.
static void cycle(gpu_context *context, uint32_t factor) {
    uint32_t code[COUNT_OF(mix_spv)], word = 1;
    memcpy(code, mix_spv, sizeof code);
    const struct spirv shader = {code, COUNT_OF(code)};
    FOR_EACH_INSTRUCTION(instruction, &shader) {
        if (spirv_opcode(instruction) == OP_CONSTANT && instruction[3] == 31) code[instruction + 3 - code] = factor;
    }
    gpu_module *module = load_image(context, SHADER(code));
    gpu_buffer *words = make_words(context, 1);
    REQUIRE_OK(gpu_buffer_copy_from_host(words, &word, 1));
    REQUIRE_OK(launch_mix(module, words, 0, 1));
    gpu_module_unload(module);
    ck_assert_uint_eq(first_word(words), factor);
    gpu_buffer_free(words);
}

START_TEST(only_the_latest_modules_keep_their_pipelines) {
    gpu_context *context = open_vulkan();
    observed.pipelines = 0;
    for (uint32_t i = 0; i < 3 * MAX_RETIRED_PROGRAMS; i++) cycle(context, 100 + i % MAX_RETIRED_PROGRAMS);
    ck_assert_int_eq(observed.pipelines, MAX_RETIRED_PROGRAMS);
    cycle(context, 99);
    cycle(context, 101);
    ck_assert_int_eq(observed.pipelines, MAX_RETIRED_PROGRAMS + 1);
    cycle(context, 100);
    ck_assert_int_eq(observed.pipelines, MAX_RETIRED_PROGRAMS + 2);
    gpu_context_close(context);
    ck_assert(observed.live_objects == 0 && observed.live_allocations == 0);
}

START_TEST(ever_new_modules_leave_no_more_objects) {
    enum { WARM = MAX_RETIRED_PROGRAMS + QUEUE_DEPTH }; // Each batch's pools are made on first use.
    gpu_context *context = open_vulkan();
    long objects = 0;
    for (uint32_t i = 0; i < 2 * WARM; i++) {
        cycle(context, 100 + i);
        if (i == WARM) objects = observed.live_objects + observed.live_allocations;
    }
    ck_assert_int_eq(observed.live_objects + observed.live_allocations, objects);
    gpu_context_close(context);
}

START_TEST(a_reloaded_module_has_fresh_globals_and_takes_new_block_sizes) {
    gpu_context *context = open_vulkan();
    gpu_buffer *buffer = make_words(context, 3);
    for (int round = 0; round < 3; round++) {
        gpu_module *module = load_image(context, vulkan_kernels_image());
        observed.pipelines = 0;
        REQUIRE_OK(read_globals_launch(module, ONE_THREAD, buffer, 0));
        uint32_t *results = read_back(buffer);
        ck_assert(results[0] == 'e' && results[1] == 7);
        free(results);
        ck_assert_int_eq(observed.pipelines, round == 0);
        if (round == 2) REQUIRE_OK(read_globals_launch(module, gpu_launch_linear(2, 2), buffer, 0));
        ck_assert_int_eq(observed.pipelines, round != 1);
        gpu_module_unload(module);
    }
    gpu_context_close(context);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, only_the_latest_modules_keep_their_pipelines);
    tcase_add_test(tests, ever_new_modules_leave_no_more_objects);
    tcase_add_test(tests, a_reloaded_module_has_fresh_globals_and_takes_new_block_sizes);
}
