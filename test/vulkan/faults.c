// Makes each Vulkan call of a whole program fail in turn.
#include "test/vulkan/mix.h"

#include "test/vulkan/arguments.h"
#include "vulkan_kernels.gpu.h"

#include <stdlib.h>

static gpu_status use_own_module(gpu_context *context, gpu_buffer *words) {
    gpu_module *module;
    gpu_buffer *floats;
    float values[3] = {9, 2, 1};
    TRY(gpu_module_load(context, vulkan_kernels_image(), NULL, &module));
    TRY(sum_21_launch(module, ONE_THREAD, words, (struct words_21){{[20] = 6}}));
    TRY(GPU_BUFFER_ALLOC(context, float, 3, &floats));
    TRY(gpu_buffer_copy_from_host(floats, values, 3));
    TRY(calculate_floats_launch(module, ONE_THREAD, floats));
    TRY(gpu_buffer_copy_to_host(floats, values, 3));
    ck_assert(values[0] == 19 && values[1] == 4.5F && values[2] == 3);
    return GPU_SUCCESS;
}

/// Mixes once, with a salt of 1 and two steps.
static gpu_status use_graph(gpu_module *module, gpu_buffer *words) {
    gpu_context *context = gpu_buffer_context(words);
    gpu_stream *stream;
    gpu_graph *graph;
    gpu_buffer *bytes, *other;
    TRY(gpu_stream_create(context, &stream));
    TRY(gpu_buffer_alloc_async(context, GPU_BYTES, 3, stream, &bytes));
    TRY(gpu_buffer_alloc_async(context, GPU_ELEMENT(uint32_t), 1, stream, &other));
    TRY(gpu_graph_begin(stream));
    TRY(gpu_buffer_zero_async(bytes, stream));
    TRY(launch_mix_on(stream, module, other, 1, 2));
    TRY(gpu_graph_end(stream, &graph));
    TRY(gpu_graph_replace_buffer(graph, other, words));
    return gpu_graph_replay(graph, stream);
}

static gpu_status use_context(gpu_context *context) {
    gpu_module *module;
    gpu_buffer *words;
    gpu_event *event;
    uint32_t word = 0;
    double seconds;
    TRY(GPU_BUFFER_ALLOC(context, uint32_t, 1, &words));
    TRY(use_own_module(context, words));
    TRY(gpu_module_load(context, SHADER(mix_spv), NULL, &module));
    TRY(use_graph(module, words));
    TRY(gpu_event_create(context, &event));
    TRY(gpu_event_record(event, NULL));
    TRY(gpu_event_elapsed(event, event, &seconds));
    TRY(gpu_buffer_copy_to_host(words, &word, 1));
    ck_assert_uint_eq(word, mix_on_host(6, 1, 2));
    return gpu_context_synchronize(context);
}

/// A failure must name the call. Where it has not cost the context its work, trying again must succeed.
static void check_failure(gpu_status status, gpu_context *context) {
    const char *call = observed.failed_call;
    ck_assert_msg(call && strstr(gpu_error_message(), call), "%s failed, and the error is: %s", call ? call : "nothing",
                  gpu_error_message());
    if (context && status != GPU_ERROR_DEVICE_LOST) REQUIRE_OK(use_context(context));
}

START_TEST(each_failing_call_gives_a_named_error_or_the_right_result) {
    unsetenv("CGPU_VULKAN_VALIDATE");
    forced.fake_memory_types = true;
    // This loads the drivers for good, and finds any defect, which would otherwise make the next device the best.
    gpu_driver *driver;
    gpu_device *device;
    REQUIRE_OK(gpu_driver_open(GPU_BACKEND_VULKAN, &driver));
    REQUIRE_OK(gpu_driver_device(driver, 0, &device));
    setenv("CGPU_VULKAN_CACHE", "0", true);
    long turn = 0, errors = 0;
    do {
        observed.failed_call = NULL;
        forced.failing_call = ++turn;
        gpu_context *context = NULL;
        gpu_status status =
            gpu_context_open(&(gpu_context_desc){.device = device, .sleep_while_waiting = true}, &context);
        if (status == GPU_SUCCESS) status = use_context(context);
        if (status != GPU_SUCCESS) check_failure(status, context);
        errors += status != GPU_SUCCESS;
        gpu_context_close(context);
        ck_assert_msg(observed.live_objects == 1 && observed.live_allocations == 0, "a leak after %s failed",
                      observed.failed_call);
    } while (observed.failed_call);
    ck_assert_int_gt(errors, 50);
    forced.failing_call = 0;
    gpu_driver_close(driver);
}

START_TEST(each_failing_call_while_the_driver_opens_is_reported) {
    unsetenv("CGPU_VULKAN_VALIDATE");
    gpu_driver *keeps_drivers_loaded, *driver;
    REQUIRE_OK(gpu_driver_open(GPU_BACKEND_VULKAN, &keeps_drivers_loaded));
    setenv("CGPU_VULKAN_CACHE", "0", true);
    long turn = 0;
    do {
        observed.failed_call = NULL;
        forced.failing_call = ++turn;
        gpu_status status = gpu_driver_open(GPU_BACKEND_VULKAN, &driver);
        if (status == GPU_SUCCESS)
            gpu_driver_close(driver);
        else
            check_failure(status, NULL);
        ck_assert(observed.live_objects == 1 && observed.live_allocations == 0);
    } while (observed.failed_call);
    ck_assert_int_gt(turn, 4);
    gpu_driver_close(keeps_drivers_loaded);
}

void add_tests(TCase *tests) {
    use_vulkan(tests);
    tcase_add_test(tests, each_failing_call_gives_a_named_error_or_the_right_result);
    tcase_add_test(tests, each_failing_call_while_the_driver_opens_is_reported);
}
